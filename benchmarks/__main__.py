"""Run benchmarks and print their tables."""

import argparse
import importlib
from pathlib import Path

from benchmarks import INSTRUCTION_SET
from hustings.output.atomic import write_bytes

_HERE = Path(__file__).parent
_PAGES = _HERE.parent / "docs" / "benchmarks"
_VERDICTS = {True: "met", False: "**missed**", None: ""}


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in _HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; by default all")
    parser.add_argument("--write", action="store_true", help="put the tables in docs/benchmarks/")
    options = parser.parse_args()
    for name in options.names or known:
        module = importlib.import_module(f"benchmarks.bench_{name}")
        title, _, method = module.__doc__.strip().partition("\n")
        lines = [f"# {title.rstrip('.')}", "", f"`python -m benchmarks {name}`. {method.strip()}"]
        lines += [f"Instruction set: {INSTRUCTION_SET}."]
        headings = getattr(module, "HEADINGS", ("Case", "hustings", "Peer", "Result", "Target"))
        lines += ["", f"| {' | '.join(headings)} | |", "|---|---|---|---|---|---|"]
        print("\n".join(lines), flush=True)
        for row in module.run():
            cells = (row.case, row.ours, row.peer, row.result, row.target, _VERDICTS[row.met])
            lines.append(f"| {' | '.join(cells)} |")
            print(lines[-1], flush=True)
        if options.write:
            write_bytes(_PAGES / f"{name}.md", "\n".join([*lines, ""]).encode())


main()
