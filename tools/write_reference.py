"""Write the manual's reference pages from the code. Run it before building the site."""

import inspect
import re
from pathlib import Path

import hustings
from hustings.cli.main import build_app

FOLDER = Path(__file__).parents[1] / "docs" / "reference"


def commands():
    """The site has its own table of contents."""
    text = re.sub(r"^## Table of Contents\n\n(.+\n)+", "", build_app().generate_docs(), flags=re.M)
    return text.replace("# hustings\n", "# Every command\n", 1)


def python(title, is_wanted):
    """The site fills in each name's signature and docstring."""
    names = [name for name in hustings.__all__ if is_wanted(getattr(hustings, name))]
    return "\n\n".join([f"# {title}", *(f"::: hustings.{name}" for name in names)])


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "commands.md").write_text(commands(), "utf-8")
    (FOLDER / "functions.md").write_text(python("Every function", inspect.isfunction), "utf-8")
    (FOLDER / "results.md").write_text(python("Every result", inspect.isclass), "utf-8")
