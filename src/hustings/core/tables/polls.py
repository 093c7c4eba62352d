"""The one layout of polls, whoever published them."""

import polars as pl

from hustings.core.result import OWN, PUBLIC

NATION = "US"
"""The ``district`` of a generic-ballot poll."""

NATIONWIDE = "national"
"""The ``district`` of a national poll of an office that the whole nation elects."""

OWN_SOURCES = ("user", "added")
"""The ``source`` of a user's polls: those in place of the public ones, and those beside them."""

ANSWER = pl.Struct({"name": pl.String, "party": pl.String, "support": pl.Float64})
"""One candidate in one question. The name or the party may be unknown."""

ROW_SCHEMA = pl.Schema(
    {
        "poll": pl.String(),
        "year": pl.Int64(),
        "election": pl.Date(),
        "office": pl.String(),
        "district": pl.String(),
        "seat": pl.String(),
        "pollster": pl.String(),
        "sponsor": pl.String(),
        "internal": pl.Boolean(),
        "population": pl.String(),
        "start": pl.Date(),
        "end": pl.Date(),
        "published": pl.Date(),
        "sample_size": pl.Float64(),
        "dem": pl.Float64(),
        "rep": pl.Float64(),
        "dem_name": pl.String(),
        "rep_name": pl.String(),
        "other": pl.Float64(),
        "other_name": pl.String(),
        "rivals": pl.Int64(),
        "round": pl.Int64(),
        "answers": pl.List(ANSWER),
        "source": pl.String(),
        "row": pl.Int64(),
        "unusable": pl.String(),
    }
)
"""A row per question, as readers give them.

- ``office`` is null for the generic ballot.
- ``seat``, such as ``GA-II``, tells a state's two Senate races apart, where the poll gives it.
- ``round`` is that of a ranked-choice count.
- ``answers`` has every candidate, and :func:`with_sides` sums them up from ``dem`` to ``rivals``.
- ``row`` is its number in a user's file.
- ``unusable`` is the reason why no forecast may use the row.
"""

POLL_LABEL = pl.concat_str(
    "district",
    pl.coalesce("pollster", "poll"),
    "end",
    pl.format("(row {})", "row"),
    separator=" ",
    ignore_nulls=True,
)
"""What a list of dropped polls calls one."""


def with_sides(questions: pl.DataFrame) -> pl.DataFrame:
    """Fill in what each question's ``answers`` come to.

    ``dem`` and ``rep`` sum a party's candidates, under its leader's name, and ``rivals`` counts
    those beyond one a party. ``other`` is the support of the leading candidate of neither party.
    """
    party, name, support = pl.col("party"), pl.col("name"), pl.col("support")
    dem, rep, major = party == "D", party == "R", party.is_in(["D", "R"]).fill_null(False)
    sides = (
        each_answer(questions)
        .sort("question", "support", "name", descending=[False, True, True])
        .group_by("question", maintain_order=True)
        .agg(
            dem=pl.when(dem.any()).then(support.filter(dem).sum()),
            rep=pl.when(rep.any()).then(support.filter(rep).sum()),
            dem_name=name.filter(dem).first(),
            rep_name=name.filter(rep).first(),
            other=support.filter(~major).first(),
            other_name=name.filter(~major).first(),
            rivals=(major.sum().cast(pl.Int64) - 2).clip(0),
        )
    )
    return questions.with_columns(*sides.drop("question"))


def each_answer(questions: pl.DataFrame) -> pl.DataFrame:
    """A row per answer, with the place of its ``question``. One without answers has a null row."""
    numbered = questions.select("answers").with_row_index("question")
    return numbered.explode("answers").unnest("answers")


def dropped_polls(polls: pl.DataFrame, reason: str | pl.Expr) -> pl.DataFrame:
    """``kind, id, reason``, in which a user's polls are told from the public ones."""
    whose = pl.when(pl.col("row").is_null()).then(pl.lit(PUBLIC)).otherwise(pl.lit(OWN))
    listed = polls.with_columns(
        kind=whose + "poll",
        id=POLL_LABEL,
        reason=pl.lit(reason) if isinstance(reason, str) else reason,
    )
    return listed.select("kind", "id", "reason")
