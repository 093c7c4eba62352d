"""The ``hustings`` command. Each subcommand's module is imported only when it is run."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated

from cyclopts import App, Parameter

import hustings
from hustings.errors import HustingsError
from hustings.output.atomic import DISK_FULL
from hustings.version import __version__
from hustings.wording import worded

# Command name: (module:function under hustings.cli, help).
_COMMANDS = {
    "demo": ("folders:demo", "Run everything on a simulated country, and leave template files."),
    "validate": ("commands:validate", "Test scores against roll calls."),
    "polarization": ("commands:polarization", "Party means and their gap over time."),
    "district-bias": (
        "commands:district_bias",
        "Test whether a measure bends with districts.",
    ),
    "predict": ("predict:predict", "Predict how candidates would vote if elected."),
    "next-house": (
        "commands:next_house",
        "The next House's median, party medians and polarization.",
    ),
    "races": ("commands:races", "The table of a year's races, to read or to edit."),
    "forecast": (
        "forecast:forecast",
        "Forecast Congress, the presidency, governors or a legislature.",
    ),
    "backtest": ("commands:backtest", "Score forecasts of past elections."),
    "postmortem": ("commands:postmortem", "What a forecast called wrongly, and why."),
    "targets": ("commands:targets", "Sort seats into tiers of defence and offence."),
    "allocate": ("commands:allocate", "Turn a budget into dollars per race."),
    "money-effect": ("commands:money_effect", "Estimate how much money moves the vote."),
    "spending": ("commands:spending", "Campaign money by district, side and donor."),
    "audit": ("commands:audit", "Compare real spending with the optimum."),
    "report": ("report:report", "Write a forecast as one self-contained web page."),
    "publish": ("publish:publish", "Add today's forecast to a folder, and rewrite its site."),
}
_GROUPS = {
    "scale": (
        "Estimate positions from votes, gifts, follows, placements or ratings.",
        {
            "irt": ("commands:irt", "Probit ideal points from votes or questionnaires."),
            "scree": ("commands:scree", "How many dimensions predict held-out votes."),
            "unfolding": ("spatial:unfolding", "Ideal points when both ends oppose the middle."),
            "wnominate": ("spatial:wnominate", "W-NOMINATE for one session."),
            "dwnominate": ("spatial:dwnominate", "DW-NOMINATE over many sessions."),
            "nokken-poole": ("spatial:nokken_poole", "Nokken-Poole scores for each session."),
            "oc": ("spatial:oc", "Optimal Classification."),
            "bridge": ("commands:bridge", "Many legislatures on one scale (Shor and McCarty)."),
            "cfscore": ("commands:cfscore", "Positions from donors (Bonica)."),
            "followers": ("commands:followers", "Positions from followers (Barberá)."),
            "aldrich-mckelvey": (
                "commands:aldrich_mckelvey",
                "Positions from voters' placements.",
            ),
            "experts": ("commands:experts", "Experts' ratings, corrected for their party."),
        },
    ),
    "replicate": (
        "Rebuild a paper's tables and figures beside the published ones.",
        {
            "incerti": ("folders:incerti", "Incerti (2015)."),
            "tausanovitch-warshaw": (
                "folders:tausanovitch_warshaw",
                "Tausanovitch and Warshaw (2016).",
            ),
        },
    ),
    "data": (
        "List, download and check the public data.",
        {
            "list": ("commands:list_data", "Show the catalogue, and what is on this machine."),
            "status": ("commands:data_status", "Show how far each input of the forecast reaches."),
            "get": ("data:get", "Download files into the cache, or into a portable folder."),
            "check": ("data:check", "Check that the files on this machine are whole and readable."),
        },
    ),
}


def build_app() -> App:
    """The whole command tree."""
    app = App(
        name="hustings",
        help="Where congressional candidates stand, who will win, and where a dollar does most.",
        version=__version__,
        help_format="restructuredtext",
        default_parameter=Parameter(negative=()),
        result_action="return_none",
        suppress_keyboard_interrupt=False,
    )
    app.meta.suppress_keyboard_interrupt = False
    _register(app, _COMMANDS)
    for name, (about, commands) in _GROUPS.items():
        _register(app.command(App(name=name, help=about)), commands)

    @app.meta.default
    def launch(
        *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
        threads: Annotated[
            int | None, Parameter(help="Use this many cores; by default all.")
        ] = None,
        quiet: Annotated[
            bool, Parameter(help="Show no progress or notes on standard error.")
        ] = False,
        scheduler: Annotated[
            str | None,
            Parameter(help="Run independent jobs on the Dask scheduler at this address."),
        ] = None,
    ) -> None:
        if threads is not None:
            os.environ["HUSTINGS_THREADS"] = str(threads)
        if quiet:
            os.environ["HUSTINGS_QUIET"] = "1"
        with hustings.cluster(scheduler) if scheduler else nullcontext():
            app(tokens)

    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A failure exits non-zero with a message and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name need not fit the terminal's encoding
    try:
        build_app().meta(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        sys.exit(141)
    except HustingsError as error:
        sys.exit(f"Error: {worded(error.message, 'terminal')}")
    except OSError as error:
        if error.errno in DISK_FULL:
            _discard_output()
            sys.exit("Error: the disk is full. Free some space, and run this again.")
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        print("Interrupted. No file was left half written.", file=sys.stderr)
        sys.exit(130)
    except MemoryError:
        sys.exit("Error: this machine ran out of memory. Try a smaller input.")
    except Exception as error:
        if os.environ.get("HUSTINGS_DEBUG") == "1":
            raise
        sys.exit(
            f"Error: hustings failed unexpectedly ({type(error).__name__}: {error}). "
            "This is a bug; HUSTINGS_DEBUG=1 shows the traceback for a report."
        )


def _discard_output() -> None:
    """Python would try again on its way out to write what is left, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _register(app: App, commands: dict[str, tuple[str, str]]) -> None:
    for name, (target, about) in commands.items():
        app.command(f"hustings.cli.{target}", name=name, help=about)
