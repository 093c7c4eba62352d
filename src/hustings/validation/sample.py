"""The sample under test: who sat, and which of a person's scores stands for them in a session."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.calendar import congress_sitting_in, election_day, first_year_of_congress
from hustings.core.notes import CHANGES, Note
from hustings.core.result import dropped
from hustings.core.tables.rollcalls import RollCalls
from hustings.core.tables.scores import ScoreTable
from hustings.errors import InputError, some
from hustings.validation.benchmarks import Benchmark
from hustings.wording import option

LATE = "dated after the member's first election"
MIDTERM = "its member joined mid-term, on a day that is not known, and it postdates the election"

_PROBLEMS = {
    "unmatched": "fits no member; see the table unmatched, and settle it in a table of overrides",
    "ambiguous": "is ambiguous; see the table unmatched, and settle it in a table of overrides",
}
_SEAT = ("measure", "label", "id")
_OPENING = 0.05  # a member who cast none of this first share of the votes joined mid-term


@dataclass(frozen=True)
class Roster:
    """Members by session.

    Attributes:
        seats: ``label, body, session, year, seat, id, person, name, party, state, district,
            benchmark``, in order of time. ``year`` is the session's first, where that is known,
            ``seat`` a row of its votes, and ``benchmark`` the member's score by roll calls.
            In Congress, an independent has the party of their caucus.
        sessions: The votes, where they were read.
        aliases: ``id, person``. A party switcher is one person with two ids.
        served: Voteview's members of every Congress, if the sessions are Voteview's.
        congress: Whether sessions are numbered Congresses.
        benchmark_source: Which DW-NOMINATE scores are the benchmark, or give it its scale.
        benchmark: Which method that is.
    """

    seats: pl.DataFrame
    sessions: Sequence[RollCalls]
    aliases: pl.DataFrame
    served: pl.DataFrame | None
    congress: bool
    benchmark_source: str
    benchmark: Benchmark = "nominate"


@dataclass(frozen=True)
class Sample:
    """Scores joined to the seats that they are tested on, with an account of every row.

    Attributes:
        roster: Everyone who sat.
        population: The seats under test: all, or in a prospective test the first terms.
        scored: A row for each measure and each of those seats that it scores.
        unsettled: The rows of scores that fit no member, or several.
        dropped: The scores and measures that were not used.
        notes: What a reader must know.
        circular: The measures that know the votes on which they are tested.
    """

    roster: Roster
    population: pl.DataFrame
    scored: pl.DataFrame
    unsettled: pl.DataFrame
    dropped: pl.DataFrame
    notes: tuple[Note, ...]
    circular: frozenset[str]


def choose_sample(
    scores: ScoreTable,
    linked: pl.DataFrame,
    unsettled: pl.DataFrame,
    roster: Roster,
    *,
    prospective: bool,
) -> Sample:
    """Give each seat at most one score per measure.

    Args:
        scores: The scores as they were given.
        linked: Those of their :func:`dated_rows` that fit a member, with that ``person``.
        unsettled: The other rows, each with its ``problem``.
        roster: The members.
        prospective: Whether to take only first terms, and scores from before them.
    """
    population = roster.seats
    if prospective and linked.height:
        population = _first_terms(roster, linked.group_by("person").agg(pl.min("elected")))
    # Party predicts nothing of someone who has none, so there is no baseline to beat.
    alone = pl.col("party").eq_missing("I") & roster.congress
    loners, population = population.filter(alone), population.remove(alone)
    offers = population.join(linked, on="person", suffix="_given")
    late = pl.DataFrame(schema={"row": pl.Int64, "reason": pl.String})
    if prospective and offers.height:
        chosen, late = _prospective(offers)
    else:
        chosen = _contemporaneous(offers)
    if chosen.is_empty():
        given = scores.rows.select(pl.coalesce("id", "name")).to_series().unique().sort()
        raise InputError(
            f"No score ({some(given, 3)}) fits a {'newcomer' if prospective else 'member'} "
            f"({some(population['id'], 3)}) in the same session and body. Give the members' ids "
            "(ICPSR for Congress), or names with a state or district."
        )
    order = pl.col("measure").cast(pl.Enum(scores.measures))
    scored = population.with_row_index("order").join(
        chosen.select("label", "id", "measure", "score", "rep_pres", "row"), on=["label", "id"]
    )
    scored = scored.sort(order, "order").drop("order")
    if scores.public:
        unsettled = unsettled.clear()
    left_out = [
        scores.dropped,
        *_unused(scores, scored, unsettled, late, prospective),
        dropped("member", loners["name"].fill_null(loners["id"]), "sat with neither party"),
    ]
    notes = []
    if late.height:
        refusal = "Refused, as not known to come before the election: {count:,} scores."
        notes.append(Note("late-scores", CHANGES, refusal, count=late.height))
    return Sample(
        roster,
        population,
        scored.drop("row"),
        unsettled,
        pl.concat(left_out),
        tuple(notes),
        circular=frozenset() if prospective else scores.circular,
    )


def dated_rows(scores: ScoreTable, roster: Roster, *, prospective: bool) -> pl.DataFrame:
    """The scores' rows with their ``year``, their session as the roster names it, and their day."""
    if prospective and scores.hindsight:
        raise InputError(
            f"{some(sorted(scores.hindsight))} is estimated from members' time in office, so it "
            "knows their first term whatever date it is given. It cannot enter a prospective test."
        )
    rows = scores.rows.with_columns(year=first_year(pl.col("session"), roster.congress))
    if scores.from_votes:
        sworn_in = pl.date(pl.col("year"), 1, 3)
        rows = rows.with_columns(
            as_of=pl.when(sworn_in > pl.col("as_of")).then(sworn_in).otherwise("as_of")
        )
    if roster.congress:
        sitting = congress_sitting_in(pl.col("year")).cast(pl.String)
        rows = rows.with_columns(session=pl.coalesce(sitting, "session"))
        if not prospective:  # of two years in one Congress, the later counts
            rows = rows.with_columns(as_of=pl.coalesce("as_of", pl.date(pl.col("year"), 12, 31)))
    return rows


def seat_names(seats: pl.DataFrame) -> pl.Series:
    """What lists call each seat: its member's id, after the session's label if there is one."""
    name = pl.concat_str("label", "id", separator=": ").str.strip_prefix(": ")
    return seats.select(name).to_series()


def first_year(session: pl.Expr, congress: bool) -> pl.Expr:
    """A session's first year, from a Congress's number or a label that starts with a year."""
    year = session.str.extract(r"^(1[789]\d\d|20\d\d)(?:\D|$)").cast(pl.Int64)
    number = session.str.extract(r"^(\d{1,3})$").cast(pl.Int64)
    return pl.coalesce(year, first_year_of_congress(number)) if congress else year


def _first_terms(roster: Roster, elected: pl.DataFrame) -> pl.DataFrame:
    """The seats of first terms, with the ``election`` day and whether they began ``midterm``.

    ``elected`` has ``person, elected`` where the user gave the day. Without it, a term must start
    after the first session on record.
    """
    seats = roster.seats.join(elected, on="person", how="left", maintain_order="left")
    first = pl.col("label") == pl.col("label").first().over("person", "body")
    if roster.served is not None:
        earliest = roster.served.group_by(body="chamber", person="bioguide").agg(
            since=pl.col("congress").min().cast(pl.String)
        )
        seats = seats.join(earliest, on=["body", "person"], how="left", maintain_order="left")
        new = pl.col("session") == pl.col("since")
    else:
        opening = pl.col("label") == pl.col("label").first().over("body")
        long_ago = (pl.col("elected").dt.year() < pl.col("year") - 1).fill_null(False)
        new = pl.when(pl.col("elected").is_null()).then(~opening).otherwise(~long_ago)
    years = seats["year"].drop_nulls().unique()
    days = {y: election_day(y - 1) if roster.congress else dt.date(y - 1, 12, 31) for y in years}
    general = pl.col("year").replace_strict(days, default=None, return_dtype=pl.Date)
    late = pl.concat(map(_late_arrivals, roster.sessions))
    seats = seats.filter(first & new).with_columns(election=pl.coalesce("elected", general))
    if seats.drop_nulls("election").is_empty():
        raise InputError(
            "These votes do not show who is in a first term, or when they were elected. Add an "
            "elected column of dates to the scores, or give several sessions labelled by year."
        )
    seats = seats.join(late, on=["label", "id"], how="left", maintain_order="left")
    midterm = pl.col("midterm").is_not_null() & pl.col("elected").is_null()
    return seats.drop_nulls("election").select(*roster.seats.columns, "election", midterm=midterm)


def _late_arrivals(votes: RollCalls) -> pl.DataFrame:
    opening = votes.votes[:, : int(np.ceil(_OPENING * votes.items.height))]
    late = votes.members.filter((np.count_nonzero(opening, axis=1) == 0) & votes.congress)
    return late.select("id", label=pl.lit(votes.label), midterm=True)


def _contemporaneous(offers: pl.DataFrame) -> pl.DataFrame:
    """One score per measure and seat: the session's own, or else a general one.

    ``offers`` pairs each seat with each of its person's scores, whose columns end in ``_given``.
    Among dated scores, the last before the session's end is taken, or else the earliest.
    """
    fits = pl.col("session_given").is_null() | pl.col("session").is_null()
    fits |= pl.col("session_given").str.to_lowercase() == pl.col("session").str.to_lowercase()
    later = (pl.col("as_of").dt.year() > pl.col("year") + 1).fill_null(False)
    day = pl.col("as_of").cast(pl.Int64)
    general = pl.col("session_given").is_null()
    return _best(offers.filter(fits), general, later, pl.when(later).then(day).otherwise(-day))


def _prospective(offers: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each newcomer's last score up to their ``election``; and the ``row, reason`` refused.

    A measure with no score in time is an error.
    """
    if (undated := offers.filter(pl.col("as_of").is_null())).height:
        raise InputError(
            f"A prospective test needs each score's date, and row {undated['row'].min()!s} has "
            f"none. Add an as_of column, or give {option('as_of')}: the last day whose data "
            "shaped the scores."
        )
    late = pl.col("as_of") > pl.col("election")
    labelled_later = pl.col("year_given") > pl.col("year") + 1
    timely = offers.filter(~late, ~labelled_later.fill_null(False))
    if refused := sorted(set(offers["measure"]) - set(timely["measure"])):
        first = offers.filter(measure=refused[0]).sort("as_of").row(0, named=True)
        raise InputError(
            f"No score of {some(refused)} is known to predate its member's first election: "
            f"that of {first['name'] or first['id']} is dated {first['as_of']}, and the election "
            f"was by {first['election']}. A prospective test needs scores from earlier data only."
        )
    chosen = _best(timely, -pl.col("as_of").cast(pl.Int64), -pl.col("year_given"))
    lost = _best(offers.filter(late), pl.col("as_of")).join(chosen, on=_SEAT, how="anti")
    in_term = pl.col("as_of").dt.year() <= pl.col("year")
    reason = pl.when(pl.col("midterm") & in_term).then(pl.lit(MIDTERM)).otherwise(pl.lit(LATE))
    return chosen, lost.select("row", reason=reason).unique("row").sort("row")


def _best(offers: pl.DataFrame, *preferences: pl.Expr) -> pl.DataFrame:
    """The first by ``preferences``. A switcher's own id and the seat's own body break ties."""
    same_body = pl.col("body_given").is_null() | pl.col("body").is_null()
    same_body |= pl.col("body").str.to_lowercase().str.ends_with(pl.col("body_given"))
    other_id = pl.col("id_given").ne_missing(pl.col("id"))
    ranked = offers.filter(same_body).sort(
        *preferences, other_id, pl.col("body_given").is_null(), -pl.col("row"), nulls_last=True
    )
    return ranked.unique(_SEAT, keep="first")


def _unused(
    scores: ScoreTable,
    scored: pl.DataFrame,
    unsettled: pl.DataFrame,
    late: pl.DataFrame,
    prospective: bool,
) -> list[pl.DataFrame]:
    """Rows for ``dropped``: each score that was not used, and each measure that has none left."""
    reasons = pl.concat(
        [unsettled.select("row", reason=pl.col("problem").replace(_PROBLEMS)), late]
    )
    rows = scores.rows.unique("row", maintain_order=True).join(scored, on="row", how="anti")
    rows = rows.join(reasons, on="row", how="left", maintain_order="left")
    spare = (
        "not a newcomer's last score before election" if prospective else "not for these sessions"
    )
    rows = rows.drop_nulls("reason") if scores.public else rows
    listed = rows.select(
        kind=pl.lit("score"), id=pl.coalesce("id", "name"), reason=pl.col("reason").fill_null(spare)
    )
    absent = [name for name in scores.measures if name not in scored["measure"]]
    return [listed, dropped("measure", absent, "has no score for these members")]
