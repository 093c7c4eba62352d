"""The forecast as a map of equal tiles."""

import altair as alt
import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.core.tables.ratings import RATINGS, rating
from hustings.output.chart_style import DEMOCRAT, INK, REPUBLICAN, RULE, Chart, data, finish
from hustings.output.figures import chance

_SHADES = (DEMOCRAT, "#6aa3d5", "#b9d5ec", "#e3dcc3", "#f8c3b4", "#ec8a72", REPUBLICAN)
COLOURS = dict(zip(RATINGS, _SHADES, strict=True))
_KEY = "A favourite leans from 60%, is likely from 75% and safe from 95%."
_WIDTH, _PHONE_WIDTH = 960, 330
_LARGEST_TILE, _LARGEST_STATE = 36, 56
_PHONE_COLUMNS = 16  # tiles of 20 pixels, which a finger can hit

# Rough degrees east and north. Alaska and Hawaii sit where insets usually do.
# fmt: off
_PLACES = {
    "AK": (-123, 51), "HI": (-120, 28), "WA": (-120, 47), "OR": (-121, 44),
    "CA": (-120, 37), "NV": (-116, 40), "ID": (-114, 45), "UT": (-112, 39.5),
    "AZ": (-112, 34), "MT": (-110, 47), "WY": (-108, 43), "CO": (-106, 39),
    "NM": (-106, 34), "ND": (-101, 47.5), "SD": (-101, 44.5), "NE": (-100, 41.5),
    "KS": (-99, 38.5), "OK": (-98, 35.5), "TX": (-100, 30), "MN": (-95, 46.5),
    "IA": (-94, 42), "MO": (-93, 38.5), "AR": (-93, 35), "LA": (-92.5, 31),
    "WI": (-90, 45.5), "IL": (-89.5, 40.5), "MS": (-89.5, 32.5), "MI": (-85, 45),
    "IN": (-86, 40), "KY": (-86, 37.3), "TN": (-87, 35.5), "AL": (-86.5, 32.5),
    "OH": (-82.5, 40.7), "WV": (-81.5, 38.2), "GA": (-82.7, 32.3), "FL": (-78.5, 27.5),
    "SC": (-79, 32.6), "NC": (-79.5, 35.4), "VA": (-78, 37.5), "MD": (-75, 38.3),
    "DE": (-72, 38), "PA": (-77.5, 41), "NJ": (-73, 40.3), "NY": (-76.5, 44),
    "CT": (-71, 42), "RI": (-68.5, 42), "MA": (-70, 43.8), "VT": (-72.3, 46.3),
    "NH": (-70.5, 46.3), "ME": (-68.5, 47.5), "DC": (-74.5, 36.2),
}
# fmt: on
_STATE_GRID = """
AK .. .. .. .. .. .. .. .. .. ME
.. .. .. .. .. WI .. .. .. VT NH
WA ID MT ND MN IL MI .. NY MA ..
OR NV WY SD IA IN OH PA NJ CT RI
CA UT CO NE MO KY WV VA MD DE ..
.. AZ NM KS AR TN NC SC DC .. ..
.. .. .. OK LA MS AL GA .. .. ..
HI .. .. TX .. .. .. .. FL .. ..
"""
# These were chosen by eye, on the apportionments since 1972. They change only the map's look.
_ROUNDS = 300
_NEAR = 8.0  # degrees, within which two states are neighbours
_NORTH_STRETCH = 1.3  # a degree of latitude over one of longitude, in the middle of the country
_SPAN = np.array([52, 75])  # the degrees, across and down, that shrink to the tiles' own area
_NEIGHBOUR_GAP = 0.8  # of the room that two neighbours need
_OVERLAP_STEP, _NEIGHBOUR_STEP = 0.25, 0.02  # of each shortfall, made good in a round
_HOME_STEPS = (0.1, 0.001)  # of the way back to its true place, in the first round and the last
_GRID_SHAPE = 2.5  # a plain grid's width over its height


def tile_map(table: pl.DataFrame, title: str, *, phone: bool = False) -> Chart:
    """A tile for each ``district``, coloured by its ``dem_win_prob``.

    On a ``phone`` the tiles stay large, so states of several districts follow the alphabet.
    """
    races = _rated(table)
    width, names = _PHONE_WIDTH if phone else _WIDTH, races["district"]
    if (statewide := state_layout(names)) is not None:
        chart = _state_labels(races, *statewide, width)
        return finish(chart, title, f"One tile per race; grey states have none. {_KEY}")
    tiles, labels = flowing_layout(names, _PHONE_COLUMNS) if phone else tile_layout(names)
    return finish(_blocks(races, tiles, labels, width), title, f"One tile per district. {_KEY}")


def electoral_map(table: pl.DataFrame, title: str, *, phone: bool = False) -> Chart:
    """A tile for each of a race's ``weight`` in electoral votes, in a block for its ``state``.

    On a ``phone`` each state has one tile, which it shares with its districts.
    """
    races = _rated(table)
    if phone:
        tiles, states = _in_state_grid(table["district", "state", "weight"])
        chart = _state_labels(races, tiles, states, _PHONE_WIDTH)
    else:
        votes = table[np.repeat(np.arange(table.height), table["weight"].cast(int))]
        number = pl.int_range(10, 10 + pl.len()).over("state")  # of two digits, to sort as text
        votes = votes.select(race="district", district=pl.format("{}-{}", "state", number))
        tiles, labels = tile_layout(votes["district"])
        tiles = tiles.join(votes, on="district").select("column", "row", district="race")
        chart = _blocks(races, tiles, labels, _WIDTH)
    return finish(chart, title, f"The key counts electoral votes. {_KEY}")


def _rated(table: pl.DataFrame) -> pl.DataFrame:
    return table.sort("dem_win_prob", descending=True, maintain_order=True).select(
        "district",
        rating=rating(pl.col("dem_win_prob")).cast(pl.String),
        dem_win_prob=pl.col("dem_win_prob").map_elements(chance, return_dtype=pl.String),
    )


def _blocks(races: pl.DataFrame, tiles: pl.DataFrame, labels: pl.DataFrame, width: int) -> Chart:
    """Each state's tiles, under its code."""
    grid = _Grid(tiles, width, _LARGEST_TILE)
    names_above = grid.placed(labels).mark_text(
        align="left",
        baseline="bottom",
        dx=1,
        dy=grid.step,
        fontSize=0.62 * grid.step,
        fontWeight="bold",
        color=INK,
    )
    return grid.sized(grid.squares(races, tiles) + names_above.encode(text="state:N"))


def _state_labels(
    races: pl.DataFrame, tiles: pl.DataFrame, states: pl.DataFrame, width: int
) -> Chart:
    """Every state, with its code inside its tile."""
    grid = _Grid(states, width, _LARGEST_STATE)
    safe = races.join(tiles, on="district").filter(pl.col("rating").str.starts_with("Safe"))
    dark = safe.group_by("state").agg(pl.col("width").sum()).filter(pl.col("width") > 0.99)
    states = states.with_columns(width=1.0, dark=pl.col("state").is_in(dark["state"].implode()))
    codes = grid.placed(states).mark_text(
        dx=grid.step / 2, dy=grid.step / 2, fontSize=max(11, 0.27 * grid.step), fontWeight="bold"
    )
    color = alt.ColorValue(INK, condition={"test": "datum.dark", "value": "white"})
    blank = grid.rectangles(states).encode(color=alt.ColorValue(RULE))
    return grid.sized(
        blank + grid.squares(races, tiles) + codes.encode(text="state:N", color=color)
    )


class _Grid:
    """Cells of ``step`` pixels, enough for every ``column, row`` of some tiles."""

    def __init__(self, tiles: pl.DataFrame, width: int, largest: int) -> None:
        self._columns, self._rows = (int(max(tiles[name])) + 1 for name in ("column", "row"))
        self.step = min(width / self._columns, largest)
        self._is_narrow = width < _WIDTH

    def placed(self, frame: pl.DataFrame) -> Chart:
        return alt.Chart(data(frame)).encode(
            x=alt.X("column:Q", axis=None).scale(domain=[0, self._columns], nice=False),
            y=alt.Y("row:Q", axis=None).scale(domain=[self._rows, 0], nice=False),
        )

    def rectangles(self, frame: pl.DataFrame) -> Chart:
        width = pl.col("width") if "width" in frame.columns else 1
        edges = frame.with_columns(right=pl.col("column") + width, bottom=pl.col("row") + 1)
        shapes = self.placed(edges).mark_rect(
            stroke="white", strokeWidth=min(self.step / 11, 3), cornerRadius=self.step / 7
        )
        return shapes.encode(x2="right:Q", y2="bottom:Q")

    def squares(self, races: pl.DataFrame, tiles: pl.DataFrame) -> Chart:
        """The key counts the tiles of each rating, or their ``weight`` if they have one."""
        tiles = tiles.join(races, on="district", maintain_order="left")
        worth = pl.sum("weight").cast(int) if "weight" in tiles.columns else pl.len()
        counts = dict(tiles.group_by("rating").agg(worth).iter_rows())
        keys = {name: f"{name} {counts.get(name, 0)}" for name in COLOURS}
        tiles = tiles.with_columns(key=pl.col("rating").replace(keys))
        legend = alt.Legend(symbolType="square", symbolSize=260, labelFontSize=14, columnPadding=16)
        if self._is_narrow:
            legend = alt.Legend(symbolType="square", columns=3)
        scale = alt.Scale(domain=list(keys.values()), range=list(COLOURS.values()))
        return self.rectangles(tiles).encode(
            color=alt.Color("key:N", title=None, scale=scale, legend=legend),
            tooltip=["district:N", "rating:N", "dem_win_prob:N"],
        )

    def sized(self, chart: Chart) -> Chart:
        return chart.properties(width=self._columns * self.step, height=self._rows * self.step)


# A map with one equal tile per district, computed for any apportionment.
#
# Each state is a near-square block under a row for its label. Blocks start near where their states
# lie and push each other apart, keeping their order, until none overlaps.


def tile_layout(districts: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """``district, column, row`` for each tile, and ``state, column, row`` for each label.

    Seats that are not all named like ``PA-07`` fill one plain grid, in the order given.
    """
    states = _states(districts)
    if states is None:
        return _plain_grid(districts, int(np.ceil(np.sqrt(_GRID_SHAPE * len(districts)))))
    tiles = pl.DataFrame({"district": districts, "state": states}).sort("district")
    blocks = tiles.group_by("state").len().sort("len", "state", descending=True)
    seats = blocks["len"].to_numpy()
    across = np.ceil(np.sqrt(seats)).astype(int)
    sizes = np.column_stack([across + 1, np.ceil(seats / across).astype(int) + 1])
    places = np.array([_PLACES[state] for state in blocks["state"]]) * [1, -_NORTH_STRETCH]
    corners = _corners(places, sizes)
    labels = blocks.select("state", column=corners[:, 0], row=corners[:, 1], across=across)
    place = pl.int_range(pl.len()).over("state")
    tiles = tiles.join(labels, on="state", maintain_order="left").select(
        "district",
        column=pl.col("column") + place % pl.col("across"),
        row=pl.col("row") + 1 + place // pl.col("across"),
    )
    return tiles, labels.drop("across")


def flowing_layout(districts: pl.Series, columns: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The same tables, with the states in alphabetical order on lines of so many ``columns``."""
    states = _states(districts)
    if states is None:
        return _plain_grid(districts, columns)
    tiles, labels, column, row = [], [], 0, 0
    named = pl.DataFrame({"district": districts, "state": states}).sort("district")
    for (state,), seats in named.group_by("state", maintain_order=True):
        lines = -(-seats.height // columns)
        if column and column + seats.height > columns:
            column, row = 0, row + 2
        labels.append((state, column, row))
        for place, name in enumerate(seats["district"]):
            tiles.append((name, column + place % columns, row + 1 + place // columns))
        column, row = (0, row + 1 + lines) if lines > 1 else (column + seats.height + 1, row)
    return (
        pl.DataFrame(tiles, ["district", "column", "row"], orient="row"),
        pl.DataFrame(labels, ["state", "column", "row"], orient="row"),
    )


def state_layout(races: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame] | None:
    """``district, state, column, row, width`` for races that are all statewide; else nothing.

    Two races in a state share its tile. The second table has every ``state, column, row``.
    """
    states = races.str.extract(r"^([A-Z]{2})(?:-[a-z].*)?$")
    tiles, grid = _in_state_grid(pl.DataFrame({"district": races, "state": states}))
    return (tiles, grid) if tiles.height == len(races) else None


def _in_state_grid(races: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """DC is shown only if it has a race."""
    lines = _STATE_GRID.strip().splitlines()
    cells = [(code, x, y) for y, line in enumerate(lines) for x, code in enumerate(line.split())]
    grid = pl.DataFrame(cells, ["state", "column", "row"], orient="row").remove(state="..")
    if "DC" not in races["state"]:
        grid = grid.remove(state="DC")
    tiles = races.join(grid, on="state").sort("district")
    width = 1 / pl.len().over("state")
    column = pl.col("column") + width * pl.int_range(pl.len()).over("state")
    return tiles.with_columns(column=column, width=width), grid


def _states(districts: pl.Series) -> pl.Series | None:
    """The state in each name, if all are like ``PA-07``. A user's table has only names."""
    states = districts.str.extract(r"^([A-Z]{2})(?:-\d+)?$")
    return states if states.is_in(list(_PLACES)).fill_null(False).all() else None


def _plain_grid(districts: pl.Series, columns: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    row, column = np.divmod(np.arange(len(districts)), columns)
    labels = pl.DataFrame(schema={"state": pl.String, "column": pl.Int64, "row": pl.Int64})
    return pl.DataFrame({"district": districts, "column": column, "row": row}), labels


def _corners(places: NDArray[np.float64], sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each block's top left cell."""
    home = (places - places.mean(axis=0)) * np.sqrt(sizes.prod(axis=1).sum()) / _SPAN
    # Two blocks part along the axis on which their states lie farther apart, in the true order.
    bearing = places[:, None] - places
    axis = np.abs(bearing).argmax(axis=2)[..., None] == np.arange(2)
    order, room = np.sign(bearing) * axis, (sizes[:, None] + sizes) / 2

    def pushes(centres: NDArray[np.float64]) -> NDArray[np.float64]:
        apart = centres[:, None] - centres
        short = (room - np.where(axis, apart * order, np.abs(apart))).clip(0)
        overlapping = (short > 0).all(axis=2, keepdims=True)
        return np.where(overlapping, short * order, 0.0)

    # Neighbours also keep to their true order on the other axis, as far as there is room.
    distance = np.linalg.norm(bearing, axis=2, keepdims=True)
    neighbours = (distance < _NEAR) * np.sign(bearing)
    wanted = np.abs(bearing) / np.maximum(distance, 1e-9) * room * _NEIGHBOUR_GAP
    centres = home.copy()
    for homeward in np.geomspace(*_HOME_STEPS, _ROUNDS):
        lacking = (wanted - (centres[:, None] - centres) * neighbours).clip(0) * neighbours
        apart = _OVERLAP_STEP * pushes(centres) + _NEIGHBOUR_STEP * lacking
        centres += apart.sum(axis=1) + homeward * (home - centres)
    corners: NDArray[np.int64] = np.round(centres - sizes / 2).astype(np.int64)
    while (steps := (pushes(corners + sizes / 2) > 0).any(axis=1)).any():
        corners += steps
    corners -= corners.min(axis=0)
    return corners
