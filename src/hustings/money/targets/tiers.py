"""From a forecast to a party's target list. Nothing here reads a file or the clock."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, ROUTINE, Note
from hustings.core.result import Result, detail, setting
from hustings.core.tables.races import SIGN
from hustings.errors import some
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import candidate
from hustings.money.autumn import AUTUMN_DAYS, autumn_day, in_play_probability, resolved_share
from hustings.money.objective.marginal import chance_between
from hustings.money.plans.result import PARTY_NAMES
from hustings.money.projection import IN_PLAY
from hustings.output.figures import long_date
from hustings.output.page.parts import Block, Column, Figure, Listing, Page
from hustings.wording import option

DEFENCE, OFFENCE = "defence", "offence"

LEAST_IN_PLAY = {1: 0.75, 2: 0.5, 3: 0.25}
"""The least chance of being in play that puts a seat in each tier."""

_UNTARGETED = {
    (DEFENCE, True): "safe",
    (DEFENCE, False): "likely loss",
    (OFFENCE, True): "likely gain",
    (OFFENCE, False): "out of reach",
}
"""The other seats, by who holds them and whether the party is favoured."""

_CLOSE = 0.025  # of the vote, either side of even: a margin of 5 points
_DIGITS = 9  # chances that differ by less are ranked by closeness, and not by rounding error
_MOST_ROWS = 15  # of defence, and of offence
_SHOWN = ("district", "tier", "in_play_prob", "win_prob", "candidate", "opponent")
_ON_A_PHONE = _SHOWN[:4]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Targets(Result):
    """Every race, the likeliest to be in play first. ``table`` starts ``district, tier``.

    Chances and shares are those of ``party``.

    Attributes:
        tiers: Each tier's ``races``, and how many of them are expected to be in play and won.
        findings: The headline.
    """

    party: str = setting()
    as_of: str | None = setting()
    tiers: pl.DataFrame = detail()
    findings: tuple[str, ...]

    def headline(self) -> list[str]:
        return list(self.findings)

    def targeted(self) -> pl.DataFrame:
        """The rows that are in a numbered tier."""
        return self.table.filter(~pl.col("tier").is_in(_UNTARGETED.values()))

    def preview(self) -> pl.DataFrame:
        """The first seats to defend and to attack; or the closest races, if there is none."""
        rows = (
            self.targeted().group_by("stance").head(_MOST_ROWS).sort("stance", maintain_order=True)
        )
        rows = rows if rows.height else super().preview()
        return rows.select(name for name in _SHOWN if rows[name].count())

    def page(self) -> Page:
        """The finding, the seats to defend, those to attack, and then every race."""
        page, words = super().page(), self.glossary()
        blocks: list[Block] = []
        for stance, heading in ((DEFENCE, "Seats to defend"), (OFFENCE, "Seats to attack")):
            rows = self.targeted().filter(stance=stance)
            shown = {x: Column(wide=x not in _ON_A_PHONE) for x in _SHOWN if rows[x].count()}
            if shown:
                blocks.append(Listing(rows, heading, shown, words, order="Likeliest in play first"))
        blocks.append(Figure(self.plot(), heading="", glossary=words))
        title, _, forecast = self.title.partition(". ")
        results, *others = page.sections
        sections = [replace(results, heading="The targets", blocks=blocks), *others]
        return replace(page, title=title, kicker=forecast, sections=sections)

    def plot(self) -> Any:
        """The first targets' chances of being in play."""
        from hustings.money.targets.charts import target_bars

        return target_bars(self.table, self.party, [DEFENCE, OFFENCE], self.title)


def target_list(forecast: Forecast, party: str, year: int | None, days: int | None) -> Targets:
    """``days`` are those to the autumn of ``year``, if the forecast's day is known."""
    outcomes = forecast.outcomes if party == "D" else forecast.outcomes.mirrored()
    resolved = resolved_share(max(days or 0, AUTUMN_DAYS))
    table = forecast.table.select(
        "district",
        pl.col("^(office|weight)$"),
        in_play_prob=pl.Series(in_play_probability(outcomes, resolved)).round(_DIGITS),
        win_prob=pl.Series(outcomes.win_probability()),
        share=pl.Series(np.clip(outcomes.expected, 0, 1)),
        close_prob=pl.Series(chance_between(outcomes, 0.5 - _CLOSE, 0.5 + _CLOSE)),
        holder=_holder(forecast.table),
        candidate=candidate(forecast.table, party),
        opponent=candidate(forecast.table, "R" if party == "D" else "D"),
    )
    is_held = pl.coalesce(pl.col("holder") == party, pl.col("win_prob") > 0.5)
    table = table.with_columns(stance=is_held.replace_strict({True: DEFENCE, False: OFFENCE}))
    tiers = map(_tier, table["stance"], table["in_play_prob"], table["win_prob"])
    table = table.with_columns(tier=pl.Series(tiers, dtype=pl.String))
    distance = (pl.col("share") - 0.5).abs().round(_DIGITS)
    table = table.sort(-pl.col("in_play_prob"), distance, "district")
    first = ("district", "tier", "in_play_prob", "stance")
    return Targets(
        title=f"Targets for {PARTY_NAMES[party]}. {forecast.title}",
        table=table.select(*first, pl.exclude(*first, "office", "weight"), "^(office|weight)$"),
        party=party,
        as_of=str(forecast.as_of) if forecast.as_of else None,
        tiers=_tier_table(table),
        findings=(_finding(table, party, year, days), *_untargeted_lines(table)),
        notes=(
            _meaning(year, days),
            _movement_note(days, resolved),
            *_holder_notes(table),
            *forecast.notes,
        ),
        publishers=tuple(forecast.sources()),
    )


def _holder(races: pl.DataFrame) -> pl.Expr:
    """The party that holds each seat, or else that of its incumbent; null if neither is known."""
    known = [pl.col("holder").cast(pl.String)] if "holder" in races.columns else []
    if "incumbent" in races.columns and races["incumbent"].dtype.is_numeric():
        known += [pl.when(incumbent=sign).then(pl.lit(party)) for party, sign in SIGN.items()]
    return pl.coalesce(*known, pl.lit(None, pl.String))


def _tier(stance: str, in_play: float, win: float) -> str:
    for number, least in LEAST_IN_PLAY.items():
        if in_play >= least:
            return f"{stance} {number}"
    return _UNTARGETED[stance, win > 0.5]


def _tier_table(table: pl.DataFrame) -> pl.DataFrame:
    tiers = table.group_by("tier").agg(
        races=pl.len(), in_play=pl.sum("in_play_prob"), wins=pl.sum("win_prob")
    )
    return tiers.sort(pl.col("tier").is_in(_UNTARGETED.values()), "tier")


def _finding(table: pl.DataFrame, party: str, year: int | None, days: int | None) -> str:
    """How many seats there are to defend and to attack, and how many races will be in play."""
    targeted = table.remove(pl.col("tier").is_in(_UNTARGETED.values()))
    defend, attack = (targeted.filter(stance=stance).height for stance in (DEFENCE, OFFENCE))
    when = f"in the autumn of {year}" if _is_early(year, days) else "at the end"
    return (
        f"{PARTY_NAMES[party]} have {defend} {'seat' if defend == 1 else 'seats'} to defend and "
        f"{attack} to attack. About {table['in_play_prob'].sum():.0f} of the {table.height:,} "
        f"races should be in play {when}."
    )


def _is_early(year: int | None, days: int | None) -> bool:
    return year is not None and (days or 0) > AUTUMN_DAYS


def _untargeted_lines(table: pl.DataFrame) -> list[str]:
    """The seats that should change hands with no fight, which a committee must still know of."""
    lines = []
    for tier, verb in (("likely loss", "lost"), ("likely gain", "gained")):
        if names := table.filter(tier=tier)["district"].sort().to_list():
            lines.append(f"Likely to be {verb} without a close race: {some(names)}.")
    return lines


def _meaning(year: int | None, days: int | None) -> Note:
    when = "five weeks from now, or on the eve if that is sooner"
    if year is not None and _is_early(year, days):
        when = f"on {long_date(autumn_day(year))}"
    first, second, third = LEAST_IN_PLAY.values()
    template = (
        f"A race is in play if each side has a chance of {IN_PLAY:.0%} or more {{when}}. Tiers 1, "
        f"2 and 3 are at least {first:.0%}, {second:.0%} and {third:.0%} likely to be."
    )
    return Note("in-play-defined", ASSUMPTION, template, when=when)


def _movement_note(days: int | None, resolved: float) -> Note:
    if days is None:
        template = "The forecast has no date, so it is taken to be of the campaign's last weeks."
        remedy = f"If it is earlier, give {option('year')} and {option('as_of')}."
        return Note("forecast-undated", ASSUMPTION, template, remedy)
    template = (
        "By the final autumn, news is taken to settle {resolved:.0%} of the doubt about each race "
        "(its variance), as it has in backtests of Congress."
    )
    return Note("forecast-will-move", ROUTINE, template, resolved=resolved)


def _holder_notes(table: pl.DataFrame) -> list[Note]:
    unknown = table.filter(pl.col("holder").is_null())["district"]
    if unknown.is_empty():
        return []
    template = "No holder is known for {races}. Such a seat is defence if the party is favoured."
    return [Note("holder-assumed", ASSUMPTION, template, races=some(unknown))]
