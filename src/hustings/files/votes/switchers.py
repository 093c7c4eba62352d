"""Members who change party within a session. As at Voteview, each spell is a record of its own."""

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.spelling import one_spelling
from hustings.core.tables.rollcalls import MISSING, natural_order
from hustings.errors import some

_SHORTEST_SPELL = 10  # yeas and nays: fewer place nobody, and are likelier a slip in typing


def by_party_spell(rows: pl.DataFrame) -> tuple[pl.DataFrame, tuple[Note, ...]]:
    """One session's ``id, party, item, vote``, with an id such as ``m7 (Left)`` for earlier spells.

    The spell with a member's last vote keeps their id. A party that all of its members leave
    for one other has only changed its name.
    """
    if not rows["party"].count():
        return rows, ()
    held = rows.select("id", "party").unique().drop_nulls()
    if held["id"].is_unique().all():
        return rows, ()
    items = rows["item"].unique()
    turn = pl.col("item").cast(pl.Enum(items[natural_order(items)])).to_physical()
    rows = rows.with_columns(party=one_spelling(rows["party"]))
    spells = (
        rows.filter(pl.col("vote") != MISSING, pl.col("party").is_not_null())
        .group_by("id", "party")
        .agg(cast=pl.len(), last=turn.max())
        .filter(pl.col("cast") >= _SHORTEST_SPELL)
        .sort("id", "last", "party")
        .with_columns(latest=pl.col("party").last().over("id"))
    )
    renamed = (pl.col("latest").n_unique().over("party") == 1) & (pl.len().over("party") > 1)
    earlier = spells.filter(pl.col("party") != pl.col("latest"), ~renamed).select(
        "id", "party", spell=pl.format("{} ({})", "id", "party")
    )
    latest = spells.select("id", "latest").unique()
    rows = (
        rows.join(earlier, on=["id", "party"], how="left", maintain_order="left")
        .join(latest, on="id", how="left", maintain_order="left")
        .with_columns(
            id=pl.coalesce("spell", "id"),
            party=pl.coalesce(pl.when(pl.col("spell").is_null()).then("latest"), "party"),
        )
        .drop("spell", "latest")
    )
    if earlier.is_empty():
        return rows, ()
    note = Note(
        "party-spells",
        ASSUMPTION,
        "A member who switched party has a position for each party spell. The earlier spells "
        "are {spells}.",
        "For one position, give each member one party.",
        spells=some(earlier["spell"]),
    )
    return rows, (note,)
