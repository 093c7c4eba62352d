"""Where a publication keeps its forecasts and its site, and the series of all those forecasts."""

import datetime as dt
import io
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import polars as pl

from hustings.errors import InputError
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.archive import archive_bytes
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.movement import series
from hustings.output.atomic import PathLike, write_together
from hustings.output.files import FORECAST_ENDING
from hustings.reporting.publishing.site import PAGE, TOPLINES, History
from hustings.version import __version__

_STAMP = "stamp"


class Folder:
    """``forecasts/`` has a file for each day. Nothing on the disk changes before :meth:`write`."""

    def __init__(self, path: PathLike) -> None:
        self._top = Path(path).expanduser()
        self.site = self._top / "site"
        if self._top.is_file() or (
            (self.site / PAGE).exists() and not (self.site / TOPLINES).exists()
        ):
            raise InputError(f"{path} is a file, or has a site of its own. Name a new folder.")
        saved = (self._top / "forecasts").glob(f"[!.]*{FORECAST_ENDING}")
        self._paths = {_day_of(each): each for each in saved}
        self._opened: dict[dt.date, Forecast] = {}
        self._unwritten: dict[Path, bytes] = {}

    @property
    def days(self) -> list[dt.date]:
        """Those that have a forecast, oldest first."""
        return sorted(self._paths)

    def forecast(self, day: dt.date) -> Forecast:
        """That day's."""
        if day not in self._opened:
            found = load_forecast(self._paths[day])
            if found.as_of != day:
                raise InputError(
                    f"{self._paths[day]} holds a forecast as of {found.as_of}. Name it for that "
                    "day, or take it out of the folder."
                )
            self._opened[day] = found
        return self._opened[day]

    def add(self, forecast: Forecast, day: dt.date) -> None:
        """Take a day's forecast, in place of any other of that day."""
        if self._paths and _subject(forecast) != (held := _subject(self.forecast(self.days[-1]))):
            raise InputError(
                f"{self._top} holds forecasts of {held}, and this one is of {_subject(forecast)}. "
                "Give each election a folder of its own."
            )
        self._paths[day] = self._top / "forecasts" / f"{day}{FORECAST_ENDING}"
        self._opened[day] = forecast
        self._unwritten[self._paths[day]] = archive_bytes(forecast)

    def history(self) -> History:
        """Every day's figures. They are kept in ``index/``, so each file is only opened once."""
        places = [self._top / "index" / f"{name}.parquet" for name in History._fields]
        stamps = {self._stamp(day): day for day in self.days}
        added = [stamp for stamp, day in stamps.items() if self._paths[day] in self._unwritten]
        known, parts = set(), []
        with suppress(OSError, pl.exceptions.PolarsError):  # then it is made again
            kept = [pl.read_parquet(place) for place in places]
            known = set(stamps).difference(added).intersection(*(x[_STAMP].unique() for x in kept))
            parts.append([table.filter(pl.col(_STAMP).is_in(known)) for table in kept])
        subject = _subject(self.forecast(self.days[-1]))
        for stamp in sorted(stamps.keys() - known):
            figures = self._figures(stamps[stamp], subject)
            parts.append([table.with_columns(pl.lit(stamp).alias(_STAMP)) for table in figures])
        tables = [
            pl.concat(each, how="diagonal_relaxed").sort("date", maintain_order=True)
            for each in zip(*parts, strict=True)
        ]
        for place, table in zip(places, tables, strict=True):
            table.write_parquet(buffer := io.BytesIO())
            self._unwritten[place] = buffer.getvalue()
        return History(*(table.drop(_STAMP) for table in tables))

    def write(self, site: Mapping[str, bytes]) -> None:
        """Write what was added and the files of the ``site``: all of them, or else none."""
        write_together(self._unwritten | {self.site / name: site[name] for name in site})

    def _figures(self, day: dt.date, subject: str) -> History:
        forecast = self.forecast(day)
        if day not in self.days[-2:]:  # years of them would fill the memory
            del self._opened[day]
        if _subject(forecast) != subject:
            raise InputError(
                f"{self._paths[day]} is a forecast of {_subject(forecast)}, and the newest there "
                f"is of {subject}. Take it out of the folder."
            )
        return History.of(series([(day, forecast)]))

    def _stamp(self, day: dt.date) -> str:
        """What tells a file from another of its day. Its time would not last through a copy."""
        path = self._paths[day]
        size = len(self._unwritten[path]) if path in self._unwritten else path.stat().st_size
        return f"{day} {size} {__version__}"


def _day_of(path: Path) -> dt.date:
    try:
        return dt.date.fromisoformat(path.stem)
    except ValueError:
        raise InputError(
            f"{path} is not named for its day, like 2028-10-31{FORECAST_ENDING}. Rename it, or "
            "take it out of the folder."
        ) from None


def _subject(forecast: Forecast) -> str:
    return f"{' and '.join(chamber.name for chamber in forecast.chambers)} {forecast.year}"
