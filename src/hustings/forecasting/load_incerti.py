"""Loading what Incerti's (2015) models are given."""

import datetime as dt

import polars as pl

from hustings.core.calendar import president_party
from hustings.core.notes import ASSUMPTION, Note
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import jacobson, mactan, medsl, voteview
from hustings.data.record.polls import approval_rows
from hustings.data.record.race_table import race_table, unofficial_notes
from hustings.errors import InputError
from hustings.files.elections.fundamentals import is_fundamentals, read_fundamentals
from hustings.files.reading.table import Table
from hustings.forecasting.incerti.models import IncertiData
from hustings.forecasting.incerti.predictors import paper_predictors, table_predictors
from hustings.wording import option

_HINDSIGHT = Note(
    "later-scores",
    ASSUMPTION,
    "As in the paper, the DW-NOMINATE scores reflect votes cast after this election.",
)
_NEW_MAP = Note(
    "new-map",
    ASSUMPTION,
    "The paper skips redistricting years. Here an incumbent's last vote is moved by the change "
    "in lean, and an open seat's is inferred from its lean.",
)


def has_predictors(races: Table | None) -> bool:
    """Whether a table of races holds the nine predictors, and so needs no public data."""
    return races is not None and is_fundamentals(races)


def load_incerti(
    store: Store,
    year: int,
    polls: pl.DataFrame,
    *,
    races: Table | None = None,
    results: Table | pl.DataFrame | None = None,
    as_of: dt.date | None = None,
) -> IncertiData:
    """The predictors up to ``year``. Earlier years that end in 2 are left out."""
    if races is not None and has_predictors(races):
        if results is not None:
            raise InputError(
                f"A table of the nine predictors holds its own results. Drop {option('results')}."
            )
        return IncertiData(year, read_fundamentals(races), polls, complete=True)
    public, nominees = True, None
    if races is None and results is None and year <= jacobson.LAST_YEAR and year % 10 != 2:
        districts, notes = _papers_districts(store).filter(pl.col("year") <= year), [_HINDSIGHT]
    else:
        table = race_table(store, year, races=races, results=results, as_of=as_of)
        public, nominees = table.public, table.of(year)
        districts = table_predictors(table, year, jacobson.house(store) if public else None)
        notes = [*unofficial_notes(table.before(year)), *table.notes]
        if year % 10 == 2:
            notes.append(_NEW_MAP)
    districts = districts.filter((pl.col("year") % 10 != 2) | (pl.col("year") == year))
    approval = approval_rows(store, year) if public else None
    return IncertiData(year, districts, polls, approval, nominees, tuple(notes))


def _papers_districts(store: Store) -> pl.DataFrame:
    def build() -> pl.DataFrame:
        scores, national = voteview.legacy_scores(store), medsl.national_president(store)
        return paper_predictors(jacobson.house(store), scores, national)

    sources = (jacobson.HOUSE, voteview.LEGACY_SCORES, medsl.PRESIDENT, mactan.NATIONAL)
    districts = derived("incerti-districts", store.locate(sources), build)
    presidents = {year: president_party(year) for year in districts["year"].unique()}
    return districts.with_columns(president=pl.col("year").replace_strict(presidents))
