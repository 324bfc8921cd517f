"""Prints every guard's accuracy, with 95% intervals. The exit status is 1 if a target is missed."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[0] = str(ROOT)

from agentguard.cli.common import print_table, say  # noqa: E402
from agentguard.errors import suggest  # noqa: E402
from benchmarks.figures import Figure  # noqa: E402

GUARDS = ("pushback", "learned", "locks", "whole_sessions", "airline", "grounding", "eligibility")


def measured(figure: Figure) -> str:
    if figure.unit == "ms":
        return f"{figure.value:.3f} ms [{figure.low:.3f}, {figure.high:.3f}]"
    if figure.unit == "per 1,000":
        value, low, high = (1000 * each for each in (figure.value, figure.low, figure.high))
        return f"{value:.2f} per 1,000 [{low:.2f}, {high:.2f}] {figure.hits}/{figure.total}"
    return f"{figure.value:.1%} [{100 * figure.low:.1f}, {100 * figure.high:.1f}] {figure.hits}/{figure.total}"


def target(figure: Figure) -> str:
    if figure.met is None:
        return ""
    sign, bound = ("<=", figure.at_most) if figure.at_least is None else (">=", figure.at_least)
    amount = {"ms": f"{bound:g} ms", "share": f"{bound:.0%}", "per 1,000": f"{1000 * bound:g}"}[figure.unit]
    return f"{figure.column} {sign} {amount}: {'met' if figure.met else 'MISSED'}".strip()


def show(guard: str, figures: list[Figure]) -> None:
    columns = list(dict.fromkeys(figure.column for figure in figures))
    rows = []
    for name, note in dict.fromkeys((figure.name, figure.note) for figure in figures):
        row = [figure for figure in figures if (figure.name, figure.note) == (name, note)]
        cells = ["; ".join(measured(figure) for figure in row if figure.column == column) for column in columns]
        rows.append([name, *cells, "; ".join(filter(None, map(target, row))), note])
    print_table([guard.capitalize(), *(column or "Measured" for column in columns), "Target", "Note"], rows)
    say()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guards", nargs="*", metavar="GUARD", help=f"any of {', '.join(GUARDS)} (default: all)")
    default = os.environ.get("AGENTGUARD_DATA", ROOT.parent / "shared" / "data")
    parser.add_argument("--data", type=Path, default=default, help="the labelled data (default: AGENTGUARD_DATA)")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    arguments = parser.parse_args()
    for guard in set(arguments.guards) - set(GUARDS):
        parser.error(f"there are no figures for {guard!r}. {suggest(guard, GUARDS)}")
    if not arguments.data.is_dir():
        print(f"skipped: no data at {arguments.data}; pass --data or set AGENTGUARD_DATA", file=sys.stderr)
        return 0

    results = {}
    for guard in arguments.guards or GUARDS:
        results[guard] = list(import_module(f"benchmarks.figures.{guard}").figures(arguments.data))
        if not arguments.json:
            show(guard, results[guard])
    if arguments.json:
        rows = [{"guard": guard, **asdict(each), "met": each.met} for guard in results for each in results[guard]]
        print(json.dumps(rows, indent=2))
    return int(any(figure.met is False for figures in results.values() for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
