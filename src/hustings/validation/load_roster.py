"""Who sat in the sessions that a measure is tested on, and what is known of their seats."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.calendar import first_year_of_congress, president_elected_before
from hustings.core.districts import STATES
from hustings.core.offices import HOUSE, SENATE
from hustings.core.parties import caucus
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import medsl, voteview
from hustings.data.publishers.voteview_history import ALL_MEMBERS
from hustings.data.record.history import history
from hustings.errors import check_choice
from hustings.files.votes import voteview_layout
from hustings.validation.benchmarks import BENCHMARKS, Benchmark, fitted_nominate, with_unfolding
from hustings.validation.sample import Roster, Sample, first_year

_LAST_LEGACY_CONGRESS = 113
_LAST_SETTLED = 117  # later Congresses come from their own members files
_FIRST_YEAR_OF_LEANS = 1976
_TEXTS = ("label", "body", "session", "id", "name", "party", "state", "district")


def roster_of_votes(
    store: Store, sessions: Sequence[RollCalls], *, public: bool, benchmark: Benchmark = "nominate"
) -> Roster:
    """The members of ``sessions``. ``public`` says that they are Voteview's."""
    check_choice("benchmark", benchmark, list(BENCHMARKS))
    congress = all(part.congress for part in sessions)
    seats = pl.concat(
        [
            part.members.with_row_index("seat").with_columns(
                label=pl.lit(part.label),
                body=pl.lit(part.body, pl.String),
                session=pl.lit(part.session, pl.String),
            )
            for part in sessions
        ],
        how="diagonal",
    )
    seats = seats.with_columns(
        pl.lit(None, pl.String).alias(name) for name in _TEXTS if name not in seats.columns
    ).select("seat", *_TEXTS, year=first_year(pl.col("session"), congress))
    if congress:
        seats = seats.with_columns(caucus())
    served = None
    if public:
        last = max(int(str(part.session)) for part in sessions)
        served = _served(store, seats["body"].unique().sort().to_list(), last)
    aliases = _aliases(seats["id"].unique().sort(), served, congress)
    seats = seats.join(aliases, on="id", how="left", maintain_order="left")
    seats = seats.sort("year", maintain_order=True)
    if served is None:
        scores, source = fitted_nominate(sessions), "fitted to these votes"
        seats = seats.join(scores, on=["label", "id"], how="left", maintain_order="left")
    else:
        seats, source = _with_published_benchmark(store, seats, served)
    if benchmark == "unfolding":
        seats = with_unfolding(seats, sessions)
    return Roster(seats, sessions, aliases, served, congress, source, benchmark)


def roster_of_congress(store: Store, chamber: str, congresses: Sequence[int]) -> Roster:
    """Those whom Voteview lists, without reading their votes."""
    served = _served(store, [chamber], max(congresses))
    listed = served.filter(pl.col("chamber") == chamber, pl.col("congress").is_in(list(congresses)))
    seats = listed.filter(pl.col("state").is_in(list(STATES))).select(
        "id",
        "name",
        "state",
        "district",
        caucus(),
        label=pl.format("{} {}", "chamber", "congress"),
        body="chamber",
        session=pl.col("congress").cast(pl.String),
        year=first_year_of_congress(pl.col("congress")),
        person="bioguide",
    )
    aliases = _aliases(seats["id"].unique(), served, congress=True)
    seats, source = _with_published_benchmark(store, seats.sort("year", "id"), served)
    return Roster(seats, (), aliases, served, congress=True, benchmark_source=source)


def with_presidential_vote(store: Store, sample: Sample) -> Sample:
    """Fill ``rep_pres`` from the public record, unless the user gave it or the votes."""
    scored = sample.scored
    if sample.roster.served is None or scored["rep_pres"].count():
        return sample
    seats = scored.unique(["label", "id"]).filter(pl.col("year") > _FIRST_YEAR_OF_LEANS)
    votes = pl.concat(
        [
            _district_vote(store, seats.filter(body=HOUSE.key)),
            _state_vote(store, seats.filter(body=SENATE.key)),
        ]
    )
    scored = scored.drop("rep_pres").join(
        votes, on=["label", "id"], how="left", maintain_order="left"
    )
    return replace(sample, scored=scored)


def _with_published_benchmark(
    store: Store, seats: pl.DataFrame, served: pl.DataFrame
) -> tuple[pl.DataFrame, str]:
    """The seats with DW-NOMINATE as ``benchmark``, and which scores those are."""
    if (seats["session"].cast(pl.Int64) <= _LAST_LEGACY_CONGRESS).all():
        scores = voteview.legacy_scores(store).with_columns(benchmark="dwnom1")
        source = "the legacy scores, as in the paper"
    else:
        scores = served.with_columns(benchmark="nominate_dim1")
        source = "Voteview's career scores"
    keys = ["body", "session", "id"]
    scores = scores.select(
        "id", "benchmark", body="chamber", session=pl.col("congress").cast(pl.String)
    )
    return seats.join(scores.unique(keys), on=keys, how="left", maintain_order="left"), source


def _state_vote(store: Store, senate: pl.DataFrame) -> pl.DataFrame:
    """``label, id, rep_pres``: the state's latest Republican share, less the nation's."""
    if senate.is_empty():
        return senate.select("label", "id", rep_pres=pl.lit(None, pl.Float64))
    leans = medsl.state_president(store).select("year", "state", rep_pres=-pl.col("lean"))
    seats = senate.select("label", "id", "state", year=president_elected_before(pl.col("year")))
    return seats.join(leans, on=["year", "state"]).drop("year", "state")


def _district_vote(store: Store, house: pl.DataFrame) -> pl.DataFrame:
    """``label, id, rep_pres``: the district's latest Republican share, less the nation's."""
    if house.is_empty():
        return house.select("label", "id", rep_pres=pl.lit(None, pl.Float64))
    races = history(store, min(int(house["year"].to_numpy().max()) + 1, medsl.LAST_YEAR))
    # The next election's lean is this one's presidential vote, unless the lines moved.
    after_presidential = pl.col("year") - HOUSE.interval == president_elected_before(pl.col("year"))
    following = races.filter(after_presidential, ~pl.col("redrawn")).select(
        pl.col("year") - HOUSE.interval, "district", following="lean"
    )
    leans = races.join(following, on=["year", "district"], how="left").select(
        pl.col("year") + 1, "district", rep_pres=-pl.coalesce("lean_after", "following", "lean")
    )
    seats = house.select("label", "id", "year", "district")
    return seats.join(leans, on=["year", "district"]).drop("year", "district")


def _served(store: Store, chambers: Sequence[str], last: int) -> pl.DataFrame:
    later = range(_LAST_SETTLED + 1, last + 1)
    settled, *recent = store.locate(
        [ALL_MEMBERS, *(voteview.members_entry(body, n) for n in later for body in chambers)]
    )
    past = derived("voteview-members", [settled], lambda: voteview_layout.read_members(settled))
    served = [
        past.filter(pl.col("congress") <= _LAST_SETTLED),
        *map(voteview_layout.read_members, recent),
    ]
    return pl.concat(served).with_columns(bioguide=pl.coalesce("bioguide", "id"))


def _aliases(ids: pl.Series, served: pl.DataFrame | None, congress: bool) -> pl.DataFrame:
    own = ids.to_frame("id").with_columns(person="id")
    if served is not None:
        known = [served.select(id=name, person="bioguide") for name in ("id", "bioguide")]
        return pl.concat([*known, own]).unique("id", keep="first")
    if not congress:
        return own
    # After a switch of party, the first digit of an ICPSR number becomes a 9.
    before = {id_[1:]: id_ for id_ in ids if len(id_) == 5 and id_[0] != "9"}
    switched = [id_ for id_ in ids if len(id_) == 5 and id_[0] == "9" and id_.isdecimal()]
    pairs = [(id_, before.get(id_[1:], id_)) for id_ in switched]
    pairs += [(d + id_[1:], id_) for id_ in switched if id_[1:] not in before for d in "12"]
    return pl.concat([pl.DataFrame(pairs, own.schema, orient="row"), own]).unique(
        "id", keep="first"
    )
