"""Run a tutorial's commands, and put what they print and draw into its page.

In a ``console`` block, each line that starts with ``$`` is a command, and the lines after it are
its output. A picture ``pictures/NAME`` is the file ``NAME`` that one of the commands wrote.

    python tools/refresh_tutorials.py [PAGE ...]
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GUIDES = Path(__file__).parents[1] / "docs" / "guides"
MOST_LINES = 32
TERMINAL_WIDTH = "100"

_BLOCK = re.compile(r"^```(console|python|csv)(?: title=\"(.+?)\")?\n(.*?)^```", re.DOTALL | re.M)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.M)


def refresh(page, folder):
    def with_output(block):
        language, name, text = block.groups()
        if name:
            (folder / name).write_text(text, "utf-8")
        if language != "console":
            return block[0]
        shown = [f"$ {typed}\n{output_of(typed, folder)}" for typed in _COMMAND.findall(text)]
        return f"```console\n{''.join(shown)}```"

    text = _BLOCK.sub(with_output, page.read_text("utf-8"))
    for name in re.findall(r"\(pictures/(.+?)\)", text):
        shutil.copy(folder / name, page.parent / "pictures" / name)
    page.write_text(text, "utf-8")


def output_of(typed, folder):
    words = shlex.split(typed.replace("\\\n", " "), comments=True)
    settings = os.environ | {"COLUMNS": TERMINAL_WIDTH, "HUSTINGS_QUIET": "1"}
    done = subprocess.run(
        [sys.executable, "-m", *words], cwd=folder, env=settings, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{typed}\n{done.stderr}")
    lines = [line.rstrip() for line in (done.stdout or done.stderr).rstrip().splitlines()]
    if len(lines) > MOST_LINES:
        lines = [*lines[:MOST_LINES], "..."]
    return "".join(f"{line}\n" for line in lines)


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or sorted(GUIDES.glob("*.md"))):
        (page.parent / "pictures").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            refresh(page, Path(scratch))
