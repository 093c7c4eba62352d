"""What a user of the default install does first. ``run`` tries it on the lowest versions."""

from pathlib import Path

import polars as pl
import pyreadstat

import hustings

forecast = hustings.forecast(2024, office="senate", as_of="2024-10-01")
assert forecast.to_pandas()["dem_win_prob"].between(0, 1).all()
forecast.save("senate.forecast")
assert hustings.load_forecast("senate.forecast").table.equals(forecast.table)
for ending, start in ((".svg", b"<svg"), (".html", b"<!doctype html")):
    forecast.save(path := Path("senate" + ending))
    assert start in path.read_bytes()[:100].lower()

races = pl.DataFrame({"district": ["PA-07", "NY-19"], "dem_share": [0.5, 0.625]})
mine = hustings.load_forecast(races)
for ending in (".dta", ".xlsx", ".rds", ".parquet"):
    hustings.Result(title="Races", table=races).save("races" + ending)
pyreadstat.write_sav(races, "races.sav")
for path in Path().glob("races.*"):
    assert hustings.load_forecast(path).table.equals(mine.table), path
