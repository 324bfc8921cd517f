"""Where the tests find the project and the files that earlier releases stored."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
V1 = ROOT / "tests" / "fixtures" / "v1"
