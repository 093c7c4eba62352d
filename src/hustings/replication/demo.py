"""``hustings.demo``."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote
from typing import Any

import polars as pl

import hustings
from hustings.core.result import Result, setting
from hustings.errors import InputError
from hustings.files.reading.unpack import sha256
from hustings.output.atomic import PathLike, clear_abandoned, write_bytes
from hustings.output.files import csv_text, write_table
from hustings.progress import progress
from hustings.reporting.page import SIMULATED
from hustings.simulate.country import YEAR, Country, country
from hustings.wording import Reader, either, worded

_MARK = "SIMULATED.txt"
_STEPS = 15

Step = tuple[str, Result, str]
"""A result's name, the result, and how it compares with the truth."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Demo(Result):
    """``table`` has each ``step``, and what it ``found`` beside the simulated truth."""

    out: str = setting()
    seed: int = setting()

    def headline(self) -> list[str]:
        return [
            f"All {self.table.height} steps ran, on made-up votes, polls and money. Each row sets "
            "a result beside the truth that was simulated.",
            f"Open {Path(self.out, 'report.html')} in a browser to see a forecast and its plans.",
        ]

    def note_lines(self, reader: Reader = "python") -> list[str]:
        """What to do next, since a demo has no notes."""
        inputs = Path(self.out, "inputs")
        races, polls = (str(inputs / name) for name in ("races.csv", "polls.csv"))
        real = either(
            terminal="hustings report --out house.html",
            python='hustings.report().save("house.html")',
        )
        own = either(
            terminal=f"hustings forecast --year {YEAR} --races {quote(races)} "
            f"--polls {quote(polls)}",
            python=f"hustings.forecast({YEAR}, races={races!r}, polls={polls!r})",
        )
        steps = [
            f"Next, forecast the real election, from public data that it downloads:  {real}",
            f"Or put your own data in the layout of the files in {inputs}, and start from:  {own}",
        ]
        return [worded(step, reader) for step in steps]


def demo(out: PathLike = "demo", *, seed: int = 0) -> Demo:
    """Simulate a country, write its files, and run every job on them through the real readers.

    Args:
        out: The folder for ``inputs``, ``results``, ``truth`` and ``report.html``. It must be new,
            empty or an earlier demo's; an input there that has been edited is never replaced.
        seed: Another seed gives another country.

    Examples:
        >>> import hustings
        >>> hustings.demo("demo").table["step"][0]  # doctest: +SKIP
        'irt'
    """
    folder, world = Path(out).expanduser(), country(seed)
    _write_inputs(folder, world)
    write_table(world.candidates, folder / "truth" / "candidates.csv")
    write_table(world.results, folder / "truth" / "results.csv")
    rows = []
    with progress("Running the demo", _STEPS) as advance:
        for steps in (_positions(folder / "inputs", world), _election(folder, world, seed)):
            for name, result, found in steps:
                result.save(folder / "results" / f"{name}.csv")
                rows.append((name, found))
                advance()
        _report(folder, seed)
    return Demo(
        title="hustings on a simulated country",
        table=pl.DataFrame(rows, ["step", "found"], orient="row"),
        out=str(out),
        seed=seed,
    )


def _write_inputs(folder: Path, world: Country) -> None:
    mark = folder / _MARK
    clear_abandoned(folder)
    if folder.is_dir() and any(folder.iterdir()) and not mark.is_file():
        raise InputError(f"{folder} holds other files. Give the demo a new or empty folder.")
    paths = [folder / "inputs" / f"{name}.csv" for name in world.files]
    hashes = mark.read_text("utf-8") if mark.is_file() else ""
    if edited := [
        path for path in paths if path.is_file() and hashes and sha256(path) not in hashes
    ]:
        raise InputError(f"{edited[0]} has been edited. Move it, or give the demo another folder.")
    lines = [SIMULATED, "", "The inputs as written, by SHA-256:"]
    for path, frame in zip(paths, world.files.values(), strict=True):
        lines.append(f"{hashlib.sha256(csv_text(frame).encode()).hexdigest()}  inputs/{path.name}")
    write_bytes(mark, "\n".join([*lines, ""]).encode())
    for path, frame in zip(paths, world.files.values(), strict=True):
        write_table(frame, path)


def _positions(inputs: Path, world: Country) -> Iterator[Step]:
    votes, members = inputs / "votes.csv", inputs / "candidates.csv"
    fits: dict[str, Callable[[], Result]] = {
        "irt": lambda: hustings.irt(votes),
        "wnominate": lambda: hustings.wnominate(votes),
        "oc": lambda: hustings.oc(votes),
        "questionnaire": lambda: hustings.irt(inputs / "questionnaire.csv", answers="1-5"),
        "cfscore": lambda: hustings.cfscore(inputs / "gifts.csv", members=members),
        "followers": lambda: hustings.followers(inputs / "follows.csv", members=members),
        "aldrich-mckelvey": lambda: hustings.aldrich_mckelvey(
            inputs / "placements.csv", members=members
        ),
        "experts": lambda: hustings.experts(inputs / "experts.csv", members=members),
    }
    scores = world.candidates.filter("sitting").select("id")
    for name, fit in fits.items():
        result = fit()
        both = result.table.join(world.candidates.select("id", true="score"), on="id")
        agreement = both.select(pl.corr("score", "true")).item()
        yield name, result, f"r = {agreement:.3f} with the true positions of {both.height}"
        if name in ("questionnaire", "cfscore"):
            scores = scores.join(
                result.table.select("id", pl.col("score").alias(name)),
                on="id",
                how="left",
                maintain_order="left",
            )
    write_table(scores, inputs.parent / "results" / "scores.csv")
    tested = hustings.validate(
        inputs.parent / "results" / "scores.csv", votes=votes, ceilings=False, draws=200
    )
    gain = tested.table.filter(measure="cfscore")["improvement"].item()
    yield "validate", tested, f"donors' scores remove {gain:.0%} of the errors that party makes"


def _election(folder: Path, world: Country, seed: int) -> Iterator[Step]:
    inputs = folder / "inputs"
    truth = world.results.select("district", true="dem_share", won=pl.col("winner") == "D")
    for model in ("incerti", "incerti-polls", "full"):
        races = inputs / ("races.csv" if model == "full" else "fundamentals.csv")
        forecast = hustings.forecast(
            YEAR, model=model, races=races, polls=inputs / "polls.csv", seed=seed
        )
        both = forecast.table.join(truth, on="district")
        error = both.select(((pl.col("dem_share") - pl.col("true")) ** 2).mean().sqrt()).item()
        found = (
            f"{forecast.expected_seats:.0f} Democratic seats against a true {truth['won'].sum()}"
        )
        yield f"forecast-{model}", forecast, f"{found}; shares off by {100 * error:.1f} points"
    saved = folder / "results" / "full.forecast"
    replace(forecast, notes=(SIMULATED, *forecast.notes)).save(saved)
    whole = hustings.allocate(saved, party="D", budget=5e7, goal="majority")
    yield "plan-whole-budget", whole, f"{whole.table['district'][0]} gets the most of $50 million"
    added = hustings.allocate(saved, party="R", budget=5e6, spent=inputs / "spent.csv")
    yield (
        "plan-added-money",
        added,
        f"$5 million more gains {added.seats_gain:.2f} seats",
    )
    audit = hustings.audit(files=inputs / "spending.csv", forecast=saved)
    agreement = audit.table.filter(goal="seats")["correlation"][0]
    yield "audit", audit, f"spending correlates {agreement:.2f} with the optimum"


def _report(folder: Path, seed: int) -> None:
    files: dict[str, Any] = {
        name: folder / "inputs" / f"{name}.csv" for name in ("races", "polls", "spent", "positions")
    }
    hustings.report(YEAR, **files, simulated=True, seed=seed).save(folder / "report.html")
