"""``hustings.cfscore``."""

import datetime as dt
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hustings.core.options import takes
from hustings.core.spelling import spelt_as
from hustings.core.tables.ties import Ties
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.citizens.fitted import read_fitted
from hustings.files.citizens.networks import read_gifts
from hustings.files.reading.own import Source, accounted, given
from hustings.files.typed import day, number_list
from hustings.scaling.candidates import listed, named
from hustings.scaling.donors.model import DonorScores, binned, fit_cfscore, project_gifts
from hustings.scaling.donors.options import CfscoreOptions
from hustings.scaling.scores import Scores

_FITTED = {"donor": ("score",), "id": ("score", "eigenvalue")}


@accounted
@takes(CfscoreOptions)
def cfscore(options: CfscoreOptions) -> DonorScores:
    """Positions of candidates from who gives to them. The table ``donors`` has the donors'."""
    store = Store()
    refits = options.anchor is not None or options.dims != 1 or options.dynamic or options.bootstrap
    if options.onto is not None and refits:
        raise InputError("onto fits nothing. Leave out anchor, dims, dynamic and bootstrap.")
    needed = None if options.year else "a file of gifts, or a year to read from the FEC"
    sources = listed(options.gifts, needed)
    last = None if options.as_of is None else day("as_of", options.as_of)
    years = [] if options.year is None else number_list("year", options.year)
    ties, notes = _read(store, sources, years, last, options.business_pacs)
    ties = binned(named(ties, options.members))
    result = fit_cfscore(ties, options) if options.onto is None else _projected(ties, options.onto)
    settings = {**result.settings, "as_of": str(last) if last else None}
    return store.credited(replace(result, notes=(*notes, *result.notes), settings=settings))


def _read(
    store: Store,
    sources: list[Source],
    years: list[int],
    as_of: dt.date | None,
    business_pacs: bool,
) -> tuple[Ties, list[str]]:
    paths = [Path(one).expanduser() for one in sources if isinstance(one, str | os.PathLike)]
    if paths or not sources:
        from hustings.scaling.donors.gifts import is_published, read_transactions

        if not sources or any(map(is_published, paths)):
            if len(paths) < len(sources):
                raise InputError("Give publishers' files and your own tables in separate runs.")
            return read_transactions(store, paths, years, as_of, business_pacs=business_pacs)
    if years:
        raise InputError("year is for publishers' files. In your own, give a cycle column.")
    return read_gifts(sources, as_of), []


def _projected(ties: Ties, onto: Scores | Source | Sequence[Source]) -> DonorScores:
    if isinstance(fit := given(listed(onto)[0]), DonorScores):
        onto = [fit.table, fit.donors]
    tables = [read_fitted(source, _FITTED) for source in listed(onto)]
    candidates = [table for table in tables if "id" in table.columns]
    donors = [table for table in tables if "donor" in table.columns]
    if len(candidates) != 1 or len(donors) > 1:
        raise InputError("onto takes one table of candidates, and at most one of donors.")
    fitted = candidates[0].with_columns(spelt_as(candidates[0]["id"], ties.candidates["id"]))
    known: pl.DataFrame | None = None
    if donors:
        known = donors[0].with_columns(spelt_as(donors[0]["donor"], ties.citizens["donor"]))
    return project_gifts(ties, fitted, known, fitted["eigenvalue"][0])
