"""Which race a poll is of, and who in it stands for each side."""

from itertools import permutations

import polars as pl

from hustings.core.names import likeness
from hustings.core.spelling import named_as
from hustings.core.tables.polls import NATIONWIDE, POLL_LABEL, each_answer, with_sides
from hustings.core.tables.races import SIDES
from hustings.errors import InputError, some
from hustings.wording import option

_RACE = ("year", "district")
# A candidate of neither party is one side's real candidate with over this many times the support
# of that party's own, if the other side has less than this many times theirs. Two separates a race
# of two, such as Utah's for the Senate in 2022, from a race of three.
_FAR_AHEAD = 2
_NO_CLAIM = 4  # weaker than any


def of_races(rows: pl.DataFrame, races: pl.DataFrame) -> pl.DataFrame:
    """One office's polls under the names of their ``races``.

    A poll that gives its seat is of that seat's race. Otherwise a state's name also means its
    special election, if that is its only race.
    """
    name = pl.col("district")
    misspelt = rows.select(_RACE).unique().drop_nulls().join(races, on=_RACE, how="anti")
    spellings = [
        part.with_columns(spelt=named_as(part["district"], races.filter(year=year)["district"]))
        for (year,), part in misspelt.group_by("year")
    ]
    spelt = pl.concat([misspelt.clear().with_columns(spelt=name), *spellings])
    seats = races.group_by("year", "seat").agg(races=name)
    joined = rows.join(spelt, on=_RACE, how="left", maintain_order="left")
    joined = joined.join(seats, on=["year", "seat"], how="left", maintain_order="left")
    of_seat = pl.when(pl.col("races").list.len() == 1).then(pl.col("races").list.first())
    not_up = pl.col("seat").is_not_null() & pl.col("races").is_null()
    return joined.with_columns(
        district=pl.coalesce(of_seat, "spelt", name),
        unusable=pl.coalesce("unusable", pl.when(not_up).then(pl.lit("its seat is not up"))),
    ).select(rows.columns)


def of_nominees(rows: pl.DataFrame, nominees: pl.DataFrame | None) -> pl.DataFrame:
    """Put each side's candidate in ``dem`` and ``rep``, and rule out polls of other match-ups.

    Args:
        rows: One office's polls, as their readers give them.
        nominees: ``year, district, dem_name, rep_name``, and the side that an ``independent``
            stands for. A race whose ``assumed`` is not null has no settled nominees, so a poll of
            anyone counts.
    """
    if nominees is None:
        return rows
    field = rows.select(_RACE).join(_fields(nominees), on=_RACE, how="left", maintain_order="left")
    rows = _with_candidates_placed(rows, field)
    _refuse_unplaced(rows, field)
    names = pl.concat([rows.select("dem_name", "rep_name"), field], how="horizontal")
    others = [
        bool(settled) and (_differ(dem, dem_nominee) or _differ(rep, rep_nominee))
        for settled, dem, rep, dem_nominee, rep_nominee in names.select(
            "settled", "dem_name", "rep_name", "dem_nominee", "rep_nominee"
        ).iter_rows()
    ]
    reason = pl.when(pl.Series(others, dtype=pl.Boolean)).then(pl.lit("it is not of the nominees"))
    return rows.with_columns(unusable=pl.coalesce("unusable", reason))


def _fields(nominees: pl.DataFrame) -> pl.DataFrame:
    """Who runs in each race. A national poll is of those who run in the most races."""
    absent = (
        pl.lit(None).alias(x) for x in ("assumed", "independent") if x not in nominees.columns
    )
    fields = nominees.with_columns(absent).select(
        pl.col("year").cast(pl.Int64),
        "district",
        dem_nominee=pl.col("dem_name").cast(pl.String),
        rep_nominee=pl.col("rep_name").cast(pl.String),
        independent=pl.col("independent").cast(pl.String),
        settled=pl.col("assumed").is_null(),
    )
    usual = fields.group_by("year").agg(pl.exclude("district").mode().sort().first())
    usual = usual.with_columns(district=pl.lit(NATIONWIDE))
    return pl.concat([fields, usual], how="diagonal").unique(_RACE, keep="first")


def _with_candidates_placed(rows: pl.DataFrame, field: pl.DataFrame) -> pl.DataFrame:
    """Where someone of neither party stands for a side, they take the place of its own candidates.

    Args:
        field: Who runs in each row's race.
    """
    numbered = rows.with_row_index("place")
    chosen = numbered.filter(pl.col("other").is_not_null(), pl.col("answers").is_not_null())
    if chosen.is_empty():
        return rows
    answers = each_answer(chosen)
    answers = answers.hstack(field[chosen["place"].gather(answers["question"])].drop(_RACE))
    answers = answers.with_columns(_claim(answers, party).alias(party) for party in SIDES)
    for party, opponent in permutations(SIDES):
        answers = _with_stand_in(answers, party, opponent)
    gathered = answers.group_by("question", maintain_order=True).agg(
        answers=pl.struct("name", "party", "support")
    )
    placed = with_sides(chosen.with_columns(gathered["answers"]))
    rest = numbered.join(chosen, on="place", how="anti")
    return pl.concat([rest, placed]).sort("place").drop("place")


def _claim(answers: pl.DataFrame, party: str) -> pl.Expr:
    """The strongest claim that each answer has to stand for ``party``; null if it has none.

    1. The answer names the side's nominee.
    2. It is of an unnamed independent, and the race says that an independent stands for the side.
    3. It has left the party's own candidate far behind, and is the other side's main rival.
    """
    pairs = answers.select("name", f"{SIDES[party]}_nominee").iter_rows()
    named = pl.Series([bool(a and b and likeness(a, b)) for a, b in pairs], dtype=pl.Boolean)
    own, major = pl.col("party") == party, pl.col("party").is_in(list(SIDES)).fill_null(False)
    support = pl.col("support")
    ours, theirs = (support.filter(x).sum().over("question") for x in (own, major & ~own))
    return (
        pl.when(named & (own | ~major))
        .then(1)
        .when(pl.col("name").is_null(), pl.col("party") == "I", pl.col("independent") == party)
        .then(2)
        .when(
            ~major & pl.col("party").is_not_null(),
            (support > _FAR_AHEAD * ours) & (_FAR_AHEAD * support > theirs) & (theirs > ours),
        )
        .then(3)
    )


def _with_stand_in(answers: pl.DataFrame, party: str, opponent: str) -> pl.DataFrame:
    """Give ``party`` to the answer with the best claim to it, unless that is the party's own.

    Args:
        answers: With a column of claims for each party.
    """
    own = pl.col("party").eq_missing(party)
    claim, other_claim = (pl.col(x).fill_null(_NO_CLAIM) for x in (party, opponent))
    claims = claim < other_claim
    order = pl.struct(lacks=~claims, claim=claim, outsider=~own, support=-pl.col("support"))
    stands = claims & ~own & (order.rank("ordinal").over("question") == 1)
    answers = answers.with_columns(stands=stands)
    displaced = own & pl.col("stands").any().over("question")
    placed = pl.when("stands").then(pl.lit(party)).when(displaced).then(pl.lit("other"))
    return answers.with_columns(party=placed.otherwise("party"))


def _refuse_unplaced(rows: pl.DataFrame, field: pl.DataFrame) -> None:
    """Ask about a user's poll that gives names alone, where the nominees do not settle them."""
    unknown = pl.col("answers").list.eval(pl.element().struct["party"].is_null()).list.any()
    neither, either = (
        test(pl.col("dem", "rep").is_null()) for test in (pl.all_horizontal, pl.any_horizontal)
    )
    own = rows.with_columns(field["settled"]).drop_nulls(["row", "settled"])
    unplaced = own.filter(pl.col("unusable").is_null(), neither | (either & ~pl.col("settled")))
    if (unplaced := unplaced.filter(unknown)).height:
        names = [each["name"] for each in unplaced["answers"][0] if each["party"] is None]
        raise InputError(
            f"Your poll {unplaced.select(POLL_LABEL)[0, 0]} does not say which party is that of "
            f"{some(names)}, and the race's nominees do not show it. Call the columns dem and rep, "
            f"or write the party after each name, as in '{names[0]} (D)', or name the nominees "
            f"with {option('races')}."
        )


def _differ(name: str | None, other: str | None) -> bool:
    return bool(name and other and not likeness(name, other, loose=True))
