"""What a reader's browser needs to work out a scenario; ``output/page/updating.js`` does that."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from hustings.core.offices import OFFICES
from hustings.core.tables.races import SIDES
from hustings.forecasting import updating
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.results.findings import listed
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import candidate
from hustings.forecasting.results.scenarios import NATIONAL_VOTES, mean_race
from hustings.numerics.arrays import Floats
from hustings.output.page.parts import Block, Scenarios, Text

_MOST_RACES = 1000  # past which a phone would take seconds over each call
_SLIDER = 15  # points of margin, either way from the forecast
_LEAST_NATIONAL_SD = 1e-4  # less is a vote that is already supposed
_DECIMALS = 6


def what_if_blocks(forecast: Forecast) -> list[Block]:
    """The controls; nothing if no race is left to call, or there are too many."""
    outcomes = forecast.outcomes
    if not outcomes.sd.any() or len(outcomes.sd) > _MOST_RACES:
        return []
    model = _model(forecast)
    nation = model["nation"]
    movable = np.linalg.norm(nation["exposure"]) > _LEAST_NATIONAL_SD
    centre, (least, most) = round(200 * nation["lead"]), (200 * (x - 0.5) for x in NATIONAL_VOTES)
    margins = max(centre - _SLIDER, round(least)), min(centre + _SLIDER, round(most))
    prizes = [odds.prize for odds in forecast.odds if odds.control]
    controls = Scenarios(
        chambers=[(odds.chamber.name, bool(odds.control)) for odds in forecast.odds],
        sweep=f"Chance of winning {listed(prizes)} together" if _has_sweep(forecast) else "",
        vote=_vote_name(forecast) if movable and margins[0] < margins[1] else "",
        margins=margins,
        model=model,
    )
    about = (
        f"Give a race to a party{', or set the overall vote' if controls.vote else ''}. Races tend "
        "to surprise in the same direction, so every other chance here moves too. The rest of "
        "this page stays as our forecast."
    )
    return [Text(about), controls]


def _has_sweep(forecast: Forecast) -> bool:
    return forecast.control is not None and sum(bool(x.control) for x in forecast.odds) > 1


def _vote_name(forecast: Forecast) -> str:
    if forecast.nation is None:
        return "Vote in the average race"
    first = forecast.chambers[0]
    if first.popular_vote:
        return "National popular vote"
    return "National House vote" if first.office in OFFICES else "Overall vote"


def _model(forecast: Forecast) -> dict[str, Any]:
    outcomes, table = forecast.outcomes, forecast.table
    prior, nation = updating.Prior.of(outcomes), forecast.nation or mean_race(forecast)
    normals, sizes, weights = updating.standard_nodes(outcomes)
    half = slice(len(weights) // 2, None)  # the others are their opposites
    names = pl.concat_str(
        (candidate(table, side, with_party=True) for side in SIDES),
        separator=" vs. ",
        ignore_nulls=True,
    )
    races = table.select(
        "district",
        names=names,
        lead=outcomes.expected - 0.5,
        sd=outcomes.sd,
        exposure=(outcomes.loadings @ prior.root).round(_DECIMALS),
    )
    chances = table["dem_win_prob"].to_numpy()
    errors = ((1.0, 1 - prior.tail_weight), (outcomes.tail_ratio, prior.tail_weight))
    return {
        "races": races.to_dicts(),
        "closestFirst": [
            int(place) for place in np.abs(chances - 0.5).argsort(stable=True) if outcomes.sd[place]
        ],
        "chambers": [_chamber(forecast, chamber, prior) for chamber in forecast.chambers],
        "nation": _linked(nation, prior),
        "swings": _listed(prior.swings),
        "nationSwings": _listed((outcomes.shocks - prior.mean) @ nation.loadings),
        "logWeights": _listed(np.log(np.maximum(outcomes.weights, 1e-300))),
        "logScales": _listed(prior.log_scale + prior.log_scale_sd * updating.SCALES),
        "errors": [{"width": width, "chance": chance} for width, chance in errors if chance],
        "nodes": [
            {"normals": row.round(3).tolist(), "size": round(size, 3), "weight": weight}
            for row, size, weight in zip(normals[half], sizes[half], weights[half], strict=True)
            if weight > 1e-9
        ],
        "scaleGrid": _listed(updating.SCALES),
        "swingGrid": _listed(updating.SWINGS),
        "smoothing": updating.SMOOTHING,
        "step": updating.STEP,
        "settled": updating.SETTLED,
        "mostSteps": updating.MOST_STEPS,
        "forecast": {
            "races": _listed(chances),
            "chambers": [
                {"dem": odds.control.get("D"), "rep": odds.control.get("R")}
                for odds in forecast.odds
            ],
            "sweep": _has_sweep(forecast)
            and {"dem": forecast.sweep_chance("D"), "rep": forecast.sweep_chance("R")},
        },
    }


def _chamber(forecast: Forecast, chamber: Chamber, prior: updating.Prior) -> dict[str, Any]:
    """``dem`` and ``tie`` are the chances of those, for each number of seats that Democrats win."""
    leaders = {x.office: at for at, x in enumerate(forecast.chambers) if x.needed is not None}
    follows = leaders.get(chamber.tie_follows) if chamber.tie_follows else None
    tie_break = chamber.tie_break if follows is None else None
    untied = replace(chamber, tie_break=None)
    control = untied.control(forecast.outcomes, np.eye(chamber.seats_up + 1))
    return {
        "first": chamber.first,
        "worth": chamber.worth.tolist(),
        "held": float(chamber.dem_seats(np.zeros(forecast.table.height))),
        "unit": chamber.unit,
        "dem": control and _listed(control.dem),
        "tie": control and _listed(control.tie),
        "tieFollows": follows,
        "tieBreak": tie_break and _linked(tie_break, prior),
    }


def _linked(share: LinkedShare, prior: updating.Prior) -> dict[str, Any]:
    exposure = share.loadings @ prior.root
    return {
        "lead": float(share.at(prior.mean)) - 0.5,
        "exposure": exposure.tolist(),
        "sd": share.sd,
    }


def _listed(values: Floats) -> Any:
    return values.round(_DECIMALS).tolist()
