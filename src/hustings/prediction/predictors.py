"""What is known of each person, as blocks of columns for the regression.

The blocks describe their district, their campaign, and who gave to it.
"""

import numpy as np
import polars as pl

from hustings.core.districts import ICPSR_STATES
from hustings.core.offices import HOUSE
from hustings.core.tables.evidence import RECENT_YEARS, CandidateEvidence, holder
from hustings.core.tables.races import SIGN, STATE
from hustings.numerics.arrays import Bools, Floats
from hustings.prediction.ridge import Block

_WITHIN_REACH = -0.05  # of lean: the nominees whose campaigns set the standard for the rest
# The next three are guesses that keep thin data from mattering; none is fitted.
_LONE_RATING_SE = 1.5  # points of the survey's scale, for a rating with no standard error
_LEAST_SIGNAL = 0.02  # the variance of candidates' true ratings
_TOKEN_CAMPAIGN = 100_000  # dollars: smaller campaigns are not told apart
_RACE = ("year", "district")

FEWEST = 5
"""Members who must have a source before anything is learned from it."""

_REGIONS = {state: code // 10 for code, state in ICPSR_STATES.items()}
_COHORT_YEARS = 12  # over which the likeness of two entering classes falls by a factor of e
_SLIGHTEST = 1e-3  # of the largest eigenvalue
_FARTHEST = 3  # standard deviations: no slope is followed beyond this

_LARGEST = 10_000  # a PAC's limit for a primary and a general election together
_PARTISAN = 0.9  # of a donor's dollars to one party
_OTHER_SIDE = 0.3  # a donor who gives a party less of their dollars is the other side's
_HALF_RELIABLE = 10  # donors
_INDIVIDUAL = pl.col("interest").eq_missing("individual")


def describe_people(evidence: CandidateEvidence, party: str, levels: pl.DataFrame) -> pl.DataFrame:
    """``holder, level, variance, entered, first_term, state, open, lean, first_lean``, and more.

    The rows are the party's recent members, and then its other contenders, who have no ``level``.
    ``predecessor`` is how far the seat's previous member, if of this party, stood from its mean.
    ``rating``, and ``raised`` and ``unspent``, describe a person's campaign as an outsider if one
    is on record (``outsider_rating``, ``outsider_raised``), and else their latest.

    Args:
        evidence: What is known.
        party: D or R.
        levels: ``person, level, variance, year`` from the party's records.
    """
    seats = evidence.seats.sort("year").with_columns(pl.col("lean").forward_fill().over("district"))
    careers = (
        evidence.service.terms.filter(party=party)
        .sort("year", maintain_order=True)
        .group_by("person", maintain_order=True)
        .agg(
            pl.col(_RACE).first(),
            first_term=pl.first("score"),
            last_year=pl.last("year"),
            last_district=pl.last("district"),
        )
    )
    recent = levels.filter(pl.col("year") >= evidence.year - RECENT_YEARS)
    members = careers.join(recent.drop("year"), on="person", maintain_order="left")
    located = evidence.campaigns.with_columns(evidence.constituency, holder=holder())
    campaigns = _standardised(located, seats).filter(party=party)
    running = evidence.contenders().filter(party=party).with_columns(evidence.constituency)
    running = running.filter(~pl.col("holder").is_in(members["person"].implode()))
    running = running.unique("holder", maintain_order=True)
    rows = pl.concat(
        [
            members.rename({"person": "holder"}),
            running.select("holder", *_RACE, last_year="year", last_district="district"),
        ],
        how="diagonal",
    )
    latest = seats.select("lean", last_year="year", last_district="district")
    first = seats.select(*_RACE, "redrawn", first_lean="lean", open=pl.col("incumbent") == 0)
    rows = (
        rows.join(latest, on=["last_year", "last_district"], how="left", maintain_order="left")
        .join(first, on=_RACE, how="left", maintain_order="left")
        .join(_predecessors(evidence, party, levels), on=_RACE, how="left", maintain_order="left")
        .with_columns(pl.when(~pl.col("redrawn")).then("predecessor"))
    )
    for columns in (["rating"], ["raised", "unspent"]):
        chosen = campaigns.drop_nulls(columns[0]).sort(
            "incumbent", -pl.col("year"), maintain_order=True
        )
        chosen = chosen.unique("holder", keep="first")
        chosen = chosen.select(
            "holder", *columns, (~pl.col("incumbent")).alias(f"outsider_{columns[0]}")
        )
        rows = rows.join(chosen, on="holder", how="left", maintain_order="left")
    return rows.with_columns(state=STATE, first_lean=pl.coalesce("first_lean", "lean")).rename(
        {"year": "entered"}
    )


def district_blocks(people: pl.DataFrame) -> list[Block]:
    """District, state and entering class."""
    known = people["level"].is_not_null().to_numpy()
    years, cohort = np.unique(people["entered"].to_numpy(), return_inverse=True)
    cohorts = kernel_root(np.exp(-np.abs(years[:, None] - years) / _COHORT_YEARS))[cohort]
    regions = people["state"].replace_strict(_REGIONS, default=-1)
    blocks = [Block(cohorts), _indicators(people["state"]), _indicators(regions)]
    for lean in linear_block(people["lean"], known):
        bumps = np.exp(-((lean.columns - np.arange(-_FARTHEST, _FARTHEST + 1)) ** 2))
        bumps /= np.linalg.norm(bumps, axis=1, keepdims=True)
        blocks += [lean, Block(bumps), Block(cohorts * lean.columns)]
    for name in ("first_lean", "predecessor", "open"):
        blocks += linear_block(people[name], known)
    return blocks


def campaign_blocks(people: pl.DataFrame) -> list[Block]:
    """Voters' ratings and reported money. Outsiders, being less known, have their own slopes."""
    known = people["level"].is_not_null().to_numpy()
    blocks = []
    for name, source in (("rating", "rating"), ("raised", "raised"), ("unspent", "raised")):
        outsider = people[f"outsider_{source}"].fill_null(False).to_numpy()[:, None]
        for block in linear_block(people[name], known):
            blocks += [block, Block(block.columns * outsider)]
    return blocks


def donor_blocks(gifts: pl.DataFrame, party: str, holders: pl.Series, known: Bools) -> list[Block]:
    """For ``holders`` of one party, who all have gifts; ``known`` marks the members.

    Outsiders draw less from donors who give for access, whatever their views. So members are
    compared with members, and outsiders with outsiders.
    """
    amount = pl.col("amount")
    direct = pl.col("kind") == "direct"
    given = pl.when(direct).then(amount).otherwise(0)
    loyalty = given.filter(pl.col("party") == party).sum() / given.sum()
    rows = gifts.with_columns(loyalty=loyalty.over("donor")).join(
        holders.to_frame().with_row_index("row"), on="holder", maintain_order="left"
    )
    outside = rows.filter(~direct).with_columns(donor=pl.concat_str("donor", "kind", separator=" "))
    rows = rows.filter(direct)
    committees = rows.filter(~_INDIVIDUAL)
    partisan = committees.filter(~pl.col("loyalty").is_between(1 - _PARTISAN, _PARTISAN))
    weights = reliability(gifts, holders) ** 4  # hopeless campaigns do not set the outsiders' mean

    def centred(columns: Floats) -> Floats:
        columns = columns.copy()
        for group in (known, ~known):
            if group.any():
                columns[group] -= np.average(columns[group], axis=0, weights=weights[group])
        return columns

    blocks = []
    capped, once = amount.clip(0, _LARGEST), pl.lit(1.0)
    for part, value in (
        (committees, once),
        (committees, capped),
        (partisan, once),
        (partisan, capped),
        (outside, once),
        (rows.filter(_INDIVIDUAL), once),
    ):
        columns = centred(kernel_root(_gift_cosines(part.with_columns(value=value), known)))
        if (size := (columns[known] ** 2).sum(axis=1).mean()) > 1e-9:
            blocks.append(Block(columns / np.sqrt(size)))
    for column in centred(_makeup(rows)).T:
        blocks += linear_block(pl.Series(column), known)
    return blocks


def reliability(gifts: pl.DataFrame, holders: pl.Series) -> Floats:
    """(people,): from 0 for someone with no gifts towards 1 for someone with many donors."""
    counts = gifts.filter(kind="direct").group_by("holder").len()
    donors = holders.replace_strict(counts["holder"], counts["len"], default=0).to_numpy()
    share: Floats = donors / (donors + _HALF_RELIABLE)
    return share


def linear_block(values: pl.Series, known: Bools, weight: float = 1.0) -> list[Block]:
    """One column, standardised on the ``known`` rows; none if too few of them have it."""
    column = values.cast(pl.Float64).to_numpy()
    missing = np.isnan(column)
    sample = column[known & ~missing]
    if len(sample) < FEWEST or np.ptp(sample) < 1e-12:
        return []
    standard = np.clip((column - sample.mean()) / sample.std(), -_FARTHEST, _FARTHEST)
    return [Block(weight * np.where(missing, 0, standard)[:, None], missing)]


def _predecessors(evidence: CandidateEvidence, party: str, levels: pl.DataFrame) -> pl.DataFrame:
    """By the election that chose their successor."""
    terms = evidence.service.terms.filter(party=party).select("person", *_RACE)
    terms = terms.join(levels.drop("year"), on="person", maintain_order="left")
    apart = pl.col("level") - pl.col("level").mean().over("year")
    terms = terms.with_columns(pl.col("year") + HOUSE.term, predecessor=apart)
    return terms.group_by(_RACE).agg(pl.mean("predecessor"))


def _standardised(campaigns: pl.DataFrame, seats: pl.DataFrame) -> pl.DataFrame:
    """Ratings and money as departures from those of like candidates in the same year."""
    rows = campaigns.join(seats.select(*_RACE, "lean"), on=_RACE, how="left", maintain_order="left")
    peer = pl.col("incumbent") | (
        pl.col("lean") * pl.col("party").replace_strict(SIGN) > _WITHIN_REACH
    )
    group = ("year", "party", "incumbent")

    def apart(value: pl.Expr) -> pl.Expr:
        return value - value.filter(peer).median().over(group)

    # A mean of few ratings is mostly noise, and is shrunk by its reliability.
    error = pl.col("rating_se").fill_null(_LONE_RATING_SE) ** 2
    signal = (pl.col("rating").var() - error.median()).over(group).clip(_LEAST_SIGNAL)
    receipts = pl.col("receipts").clip(_TOKEN_CAMPAIGN)
    return rows.with_columns(
        rating=apart(pl.col("rating")) * signal / (signal + error),
        raised=apart(receipts.log()),
        unspent=apart((pl.col("cash") / receipts).clip(0, 1).sqrt()),
    )


def kernel_root(kernel: Floats) -> Floats:
    """Columns whose inner products are ``kernel``, less its slightest directions."""
    sizes, directions = np.linalg.eigh(kernel)
    kept = sizes > _SLIGHTEST * sizes.max()
    columns: Floats = directions[:, kept] * np.sqrt(sizes[kept])
    return columns


def _indicators(labels: pl.Series) -> Block:
    return Block(np.eye(labels.n_unique())[labels.rank("dense").to_numpy() - 1])


def _makeup(rows: pl.DataFrame) -> Floats:
    """(people, figures): how much committees gave and which kinds, and individuals' share."""
    amount = pl.when(_INDIVIDUAL).then(0).otherwise("amount")
    total = amount.sum().clip(0.01)

    def share(of: pl.Expr) -> pl.Expr:
        return (amount.filter(of).sum() / total).sqrt()

    figures = rows.group_by("row").agg(
        dollars=total.log(),
        donors=(~_INDIVIDUAL).sum().clip(1).log(),
        disloyalty=(amount * (1 - pl.col("loyalty"))).sum() / total,
        other_side=share(pl.col("loyalty") < _OTHER_SIDE),
        business=share(pl.col("interest") == "business"),
        labor=share(pl.col("interest") == "labor"),
        individuals=(pl.col("amount").filter(_INDIVIDUAL).sum() / pl.sum("amount")).sqrt(),
    )
    return figures.sort("row").drop("row").to_numpy()


def _gift_cosines(rows: pl.DataFrame, known: Bools) -> Floats:
    """(people, people): the cosine between gifts, from donors who gave to two members or more."""
    from scipy.sparse import csr_array

    rows = rows.with_columns(member=known[rows["row"].to_numpy()])
    rows = rows.filter(pl.col("member").sum().over("donor") >= 2)
    donor = rows["donor"].rank("dense").to_numpy() - 1
    shape = (len(known), max(1, rows["donor"].n_unique()))
    matrix = csr_array((rows["value"].to_numpy(), (rows["row"].to_numpy(), donor)), shape, float)
    products = (matrix @ matrix.T).toarray()
    lengths = np.sqrt(np.diag(products)).clip(1e-9)
    cosines: Floats = products / np.outer(lengths, lengths)
    return cosines
