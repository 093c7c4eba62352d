"""``hustings scale wnominate``, ``dwnominate``, ``nokken-poole``, ``oc`` and ``unfolding``."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

import hustings
from hustings.cli.derive import Command, options_of
from hustings.cli.output import PRINT, PRINT_SCORES, Given, Output, ScoresOutput
from hustings.scaling.scores import ChartChoice, RollCallScores

_Chart = Annotated[ChartChoice, Parameter(name="*", group="Chart")]
_PLAIN = ChartChoice()


def _charted(job: Callable[..., RollCallScores]) -> Command:
    @options_of(job, positional="votes")
    def run(given: Given, *, view: _Chart = _PLAIN, output: Output = PRINT) -> None:
        output.deliver(given, lambda: replace(job(**given), view=view))

    return run


def _with_draws(job: Callable[..., RollCallScores]) -> Command:
    @options_of(job, positional="votes")
    def run(given: Given, *, view: _Chart = _PLAIN, output: ScoresOutput = PRINT_SCORES) -> None:
        output.deliver(given, lambda: replace(job(**given), view=view))

    return run


wnominate = _with_draws(hustings.wnominate)
dwnominate = _charted(hustings.dwnominate)
nokken_poole = _charted(hustings.nokken_poole)
oc = _charted(hustings.oc)
unfolding = _with_draws(hustings.unfolding)
