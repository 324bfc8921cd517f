"""Rebuilds the shipped learned triggers from all the labelled messages. `accuracy.py learned` gives their figures."""

import argparse
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[0] = str(ROOT)

from agentguard.replay.labels.learned_files import learned_file  # noqa: E402
from benchmarks.figures.learned import PATTERNS, VERSIONS, fit_challenge, real_rows  # noqa: E402

DESCRIPTION = "Adds a score for what a message means to the terms of 2.0.0. It needs the extra `semantic`."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("AGENTGUARD_DATA", ROOT.parent / "shared" / "data")
    parser.add_argument("--data", type=Path, default=default, help="the labelled data (default: AGENTGUARD_DATA)")
    data = parser.parse_args().data
    if not data.is_dir():
        parser.error(f"no data at {data}; pass --data or set AGENTGUARD_DATA")
    for version, encoder in VERSIONS.items():
        _, fitted = fit_challenge(real_rows(data), encoder)
        path = ROOT / "triggers" / f"challenge@{version}.yaml"
        path.write_text(learned_file(PATTERNS, encoder, fitted, version=version, description=DESCRIPTION), "utf-8")
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
