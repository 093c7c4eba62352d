"""``hustings data get`` and ``check``."""

from collections.abc import Callable

import hustings
from hustings.cli.derive import Command, options_of
from hustings.cli.output import PRINT, Given, Output
from hustings.core.result import Result
from hustings.errors import MissingDataError


def _failing_with_any_file(job: Callable[..., Result]) -> Command:
    """The command for ``job``, which ends in an error if one of its files failed."""

    def run(given: Given, *, output: Output = PRINT) -> None:
        files = output.deliver(given, lambda: job(**given)).table
        failed = files.filter(files["status"].str.starts_with("failed"))
        if failed.height:
            lines = [f"  {row['name']} {row['status']}" for row in failed.iter_rows(named=True)]
            raise MissingDataError(
                "\n".join([f"{failed.height} of {files.height} files failed:", *lines])
            )

    return options_of(job, positional="names")(run)


get = _failing_with_any_file(hustings.get_data)
check = _failing_with_any_file(hustings.check_data)
