"""Loading the chambers that a user names, from their returns."""

from collections.abc import Sequence

from hustings.core import clock
from hustings.core.offices import Office, offices_named, own_office
from hustings.data.record.legislature import Legislature
from hustings.errors import InputError, some
from hustings.files.elections.chamber_files import read_leans, sources_by_chamber
from hustings.files.elections.returns import read_returns
from hustings.files.reading.own import Source, source_list
from hustings.files.reading.table import Table
from hustings.files.typed import Day, day
from hustings.wording import option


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
