"""``hustings.cfscore``."""

import datetime as dt
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.notes import Note
from hustings.core.spelling import spelt_as
from hustings.core.tables.ties import Ties
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.citizens.networks import read_fitted, read_gifts
from hustings.files.reading.own import Source, accounted, given
from hustings.files.typed import Day, Numbers, day, number_list
from hustings.scaling.donors.model import DonorScores, binned, fit_cfscore, project_gifts
from hustings.scaling.load_ties import listed, named
from hustings.scaling.scores import Scores

_FITTED = {"donor": ("score",), "id": ("score", "eigenvalue")}


@accounted
def cfscore(
    gifts: Source | Sequence[Source] | None = None,
    *,
    members: Source | None = None,
    anchor: str | None = None,
    year: Numbers | None = None,
    as_of: Day | None = None,
    business_pacs: bool = False,
    dims: int = 1,
    dynamic: bool = False,
    min_donors: int = 2,
    bootstrap: int = 0,
    onto: Scores | Source | Sequence[Source] | None = None,
    seed: int = 0,
) -> DonorScores:
    """Positions of candidates from who gives to them. The table ``donors`` has the donors'.

    Args:
        gifts: Long (donor, id, amount, and perhaps cycle or date), wide (a row per donor), or
            transaction files of the FEC, OpenSecrets or DIME.
        members: The candidates' id, name and party, joined by id.
        anchor: The id or name of a candidate to put on the positive side.
        year: The cycle of the transaction files. Without files, the cycles whose committee
            gifts to read from the FEC: 2016, or 2016,2018.
        as_of: Leave out gifts dated or filed after this day.
        business_pacs: Keep corporate and trade PACs, which give for access, in transaction files.
        dims: The number of dimensions.
        dynamic: Score each candidate in each cycle, holding the donors fixed.
        min_donors: Drop candidates with fewer donors.
        bootstrap: Take errors from this many refits, not from a formula.
        onto: An earlier result, or its saved table with or without that of its donors. Newcomers
            are put on its scale, and nothing is refitted.
        seed: For the bootstrap.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.citizens import gifts
        >>> made_up = gifts(candidates=20, donors=500)
        >>> fit = hustings.cfscore(made_up.rows, members=made_up.candidates)
        >>> fit.table.sort("score")["party"].gather([0, -1]).to_list()
        ['D', 'R']
    """
    if onto is not None and (anchor is not None or dims != 1 or dynamic or bootstrap):
        raise InputError("onto fits nothing. Leave out anchor, dims, dynamic and bootstrap.")
    store = Store()
    sources = listed(gifts, None if year else "a file of gifts, or a year to read from the FEC")
    last = None if as_of is None else day("as_of", as_of)
    years = [] if year is None else number_list("year", year)
    ties, notes = _read(store, sources, years, last, business_pacs)
    ties = binned(named(ties, members))
    if onto is None:
        scores = fit_cfscore(
            ties,
            dims=dims,
            anchor=anchor,
            dynamic=dynamic,
            min_donors=min_donors,
            bootstrap=bootstrap,
            seed=seed,
        )
    else:
        scores = _projected(ties, listed(onto))
    settings = {**scores.settings, "as_of": str(last) if last else None}
    return store.credited(replace(scores, notes=(*notes, *scores.notes), settings=settings))


def _read(
    store: Store,
    sources: list[Source],
    years: list[int],
    as_of: dt.date | None,
    business_pacs: bool,
) -> tuple[Ties, list[Note]]:
    paths = [Path(one).expanduser() for one in sources if isinstance(one, str | os.PathLike)]
    if paths or not sources:
        from hustings.scaling.donors.load_transactions import is_published, read_transactions

        if not sources or any(map(is_published, paths)):
            if len(paths) < len(sources):
                raise InputError("Give publishers' files and your own tables in separate runs.")
            return read_transactions(store, paths, years, as_of, business_pacs=business_pacs)
    if years:
        raise InputError("year is for publishers' files. In your own, give a cycle column.")
    return read_gifts(sources, as_of), []


def _projected(ties: Ties, onto: list[Source]) -> DonorScores:
    if onto and isinstance(fit := given(onto[0]), DonorScores):
        onto = [fit.table, fit.donors]
    tables = [read_fitted(source, _FITTED) for source in onto]
    candidates = [table for table in tables if "id" in table.columns]
    donors = [table for table in tables if "donor" in table.columns]
    if len(candidates) != 1 or len(donors) > 1:
        raise InputError("onto takes one table of candidates, and at most one of donors.")
    fitted = candidates[0].with_columns(spelt_as(candidates[0]["id"], ties.candidates["id"]))
    known: pl.DataFrame | None = None
    if donors:
        known = donors[0].with_columns(spelt_as(donors[0]["donor"], ties.citizens["donor"]))
    return project_gifts(ties, fitted, known, fitted["eigenvalue"][0])
