"""The chambers that a user names, from their returns: which election is next, and its races."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from hustings.core import clock, slates
from hustings.core.calendar import election_day
from hustings.core.districts import parse_chamber
from hustings.core.offices import Office, offices_named, own_office
from hustings.core.spelling import named_as
from hustings.core.tables.races import Races, conformed
from hustings.data.cache.store import Store
from hustings.data.record.calendar import primaries_end
from hustings.data.record.chambers import FEW_RACES, own_chamber, term_of
from hustings.data.record.edits import filled
from hustings.data.record.legislative_races import RACE, legislative_races
from hustings.data.record.race_table import read_election
from hustings.data.record.schedule import last_regular
from hustings.errors import InputError, some
from hustings.files.elections.chamber_files import read_leans, sources_by_chamber
from hustings.files.elections.returns import read_returns
from hustings.files.reading.own import Source, source_list
from hustings.files.reading.table import Table
from hustings.files.typed import Day, day
from hustings.wording import option


@dataclass(frozen=True, eq=False)
class Legislature:
    """One chamber's returns.

    Attributes:
        office: Its name, and its term.
        people: A row for each candidate in a deciding round, as ``read_returns`` gives them.
        leans: ``year, district, lean`` from the user's table of races; a year may be null.
    """

    office: Office
    people: pl.DataFrame
    leans: pl.DataFrame

    @classmethod
    def of(
        cls, people: pl.DataFrame, office: Office, term: int | None, leans: pl.DataFrame
    ) -> "Legislature":
        """Check the returns, and find the term if it is not given."""
        if not people.filter(pl.col("votes").is_not_null(), pl.col("party").is_not_null()).height:
            raise InputError(
                f"The returns for {office.name} have no votes for a Democrat or a Republican. Give "
                "at least one past election, with the party that each candidate stood for."
            )
        people = _with_lone_races_special(people)
        named = " ".join([*people["state"].drop_nulls().head(1), office.name])
        chamber = parse_chamber(office.name)
        name = named if chamber and chamber.state is None else office.name
        races = conformed(people.unique(RACE).with_columns(seat="district"))
        office = replace(office, term=term_of(races, name, term), follows_nation=True)
        return cls(office, people.filter("final").drop("final"), leans)

    @property
    def last_counted(self) -> int:
        """The year of its last regular election that has results."""
        counted = self.people.filter(~pl.col("special"), pl.col("votes").is_not_null())
        return int(max(counted["year"], default=max(self.people["year"])))

    def next_election(self, today: dt.date) -> int:
        """The year of the candidates who have no votes yet, or else the first due from today."""
        coming = self.people.filter(pl.col("year") > self.last_counted, ~pl.col("special"))
        if coming.height:
            return int(min(coming["year"]))
        year = max(today.year + (today > election_day(today.year)), self.last_counted + 1)
        while not self._has_election(year):
            year += 1
        return year

    def races(
        self,
        store: Store,
        year: int,
        as_of: dt.date | None = None,
        results: Table | None = None,
        events: Table | None = None,
        among: Sequence[Office] = (),
    ) -> Races:
        """Its races up to ``year`` as known on ``as_of``, with any ``events``."""
        if results is not None:
            raise InputError(f"Give a legislature's newer results as {option('returns')} too.")
        office, rows = self.history(year, as_of)
        election = read_election(year, office, history=rows, events=events, among=among)
        return election.races(store, as_of)

    def history(self, year: int, as_of: dt.date | None = None) -> tuple[Office, pl.DataFrame]:
        """The office, and its rows up to ``year`` as far as they were known on ``as_of``."""
        people = self.people.filter(pl.col("year") <= year)
        if not self._has_election(year) or not people.filter(pl.col("year") < year).height:
            listed = some(self.people.filter(~pl.col("special"))["year"].unique().sort(), 30)
            raise InputError(
                f"The {self.office.name} has no election to forecast in {year}. Its returns are of "
                f"{listed}, and its term is {self.office.term} years. Choose a later election, or "
                f"give {option('term')}."
            )
        if as_of is not None:
            people = _known_on(people, year, as_of)
        rows = legislative_races(people, self.office, year)
        office, rows = own_chamber(rows, year, self.office, self.office.term)
        rows = _with_leans(rows, self.leans, year)
        voters = (pl.col("dem_votes") + pl.col("rep_votes")).filter(pl.col("year") < year)
        usual = voters.drop_nulls().tail(office.seats).median().round().cast(pl.Int64)
        return office, filled(rows.with_columns(voters=usual), has_last_district=True)

    def _has_election(self, year: int) -> bool:
        """Whether the returns list that year, or some district's term ends in it."""
        regular = self.people.filter(~pl.col("special"), pl.col("year") <= year)
        last = last_regular(regular.with_columns(seat="district"))["year"]
        recent = last.filter(last > max(last, default=0) - self.office.term)
        return bool(((year - recent) % self.office.term == 0).any())


def load_legislatures(
    names: str, returns: Source | Sequence[Source], term: int | None, leans: Table | None
) -> dict[str, Legislature]:
    """Each chamber of ``names``, which has commas between them, by its key."""
    offices = [own_office(name.strip()) for name in names.split(",") if name.strip()]
    if not offices or any(offices_named(office.name) for office in offices):
        raise InputError(
            f"Say whose returns these are with {option('office')}, such as 'Ohio House'. For "
            f"Congress or the governors, give newer returns as {option('results')}."
        )
    sources = sources_by_chamber(source_list(returns), offices)
    return {
        office.key: Legislature.of(
            read_returns(own, office), office, term, read_leans(leans, office, offices)
        )
        for office, own in zip(offices, sources, strict=True)
    }


def legislative_election(
    chambers: Sequence[Legislature], year: int | None, as_of: Day | None
) -> tuple[int, tuple[Office, ...]]:
    """The checked year and the offices. By default it is the election next on ``as_of``."""
    if year is None:
        today = clock.today() if as_of is None else day("as_of", as_of)
        years = {chamber.office.name: chamber.next_election(today) for chamber in chambers}
        year, *others = set(years.values())
        if others:
            listed = some(f"{name} in {each}" for name, each in years.items())
            raise InputError(
                f"The chambers are next elected in different years: {listed}. Forecast those of "
                f"one year together, or give {option('year')}."
            )
    return year, tuple(chamber.history(year)[0] for chamber in chambers)


def _with_lone_races_special(people: pl.DataFrame) -> pl.DataFrame:
    """In a year with only a few races, those that have been counted are special elections."""
    races = pl.n_unique("district").over("year")
    counted = pl.col("votes").count().over("year") > 0
    few = counted & (races <= FEW_RACES * races.max())
    people = people.with_columns(
        lone=few & (pl.col("special").n_unique() == 1).over("year", "district")
    )
    return people.with_columns(pl.col("special") | pl.col("lone")).drop("lone")


def _known_on(people: pl.DataFrame, year: int, as_of: dt.date) -> pl.DataFrame:
    """Without later special elections, or a past election's ballot before its primaries ended."""
    held = pl.coalesce("election", pl.date("year", 11, 1))
    regular = (pl.col("year") == year) & ~pl.col("special")
    on_ballot = regular | ((pl.col("year") == year) & (held >= held.filter(regular).min()))
    too_early = (pl.col("votes").filter(regular).count() > 0) & (as_of < primaries_end(year))
    counted_later = pl.col("won").any().over(RACE) & (pl.coalesce("decided", held) > as_of)
    unknown = pl.when(on_ballot).then(too_early).otherwise(pl.col("special") & counted_later)
    return people.filter(~unknown)


def _with_leans(races: pl.DataFrame, leans: pl.DataFrame, year: int) -> pl.DataFrame:
    """Lay a user's leans over the races. A lean holds until its district is redrawn."""
    dated = leans.filter(pl.col("year").fill_null(year) <= year)
    given = dated.select(pl.col("year").fill_null(year), place="district", given="lean")
    races = races.with_columns(place=slates.DISTRICT)
    given = given.with_columns(named_as(given["place"], races["place"]))
    if unknown := given.join(races, "place", "anti", maintain_order="left")["place"].to_list():
        raise InputError(
            f"The leans name districts that the returns do not have: {some(unknown)}. Write them "
            f"like {races['place'][-1]}."
        )
    races = races.join(given, ["year", "place"], "left", maintain_order="left")
    lines = pl.col("redrawn").fill_null(False).cum_sum().over("seat")
    lean = pl.coalesce("given", "lean").forward_fill().over("seat", "lines")
    return races.with_columns(lines=lines).with_columns(lean=lean).drop("place", "given", "lines")
