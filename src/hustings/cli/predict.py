"""``hustings predict``."""

from cyclopts import Parameter

import hustings
from hustings.cli.derive import options_of
from hustings.cli.output import PRINT, Given, Output
from hustings.errors import InputError


@options_of(hustings.predict, spelt={"gifts": Parameter(consume_multiple=True)})
def predict(given: Given, *, backtest: str | None = None, output: Output = PRINT) -> None:
    """Predict where each nominee would stand in the next Congress.

    Args:
        backtest: In place of --year, score the predictions of these elections, such as 2010-2022.
    """
    if backtest is None:
        output.deliver(given, lambda: hustings.predict(**given))
    elif "year" in given or "as_of" in given:
        raise InputError("--backtest names its own years and days. Leave out --year and --as-of.")
    else:
        output.deliver(given, lambda: hustings.backtest_predictions(backtest, **given))
