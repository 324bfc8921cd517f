"""Times `agentguard search` as a whole process on a generated archive, and the lag of `index --follow`.

python benchmarks/search.py [--messages 1000000] [--folder DIR]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from make_archive import write_archive

from agentguard.archives.index.search import Query, search

AGENTGUARD = [sys.executable, "-m", "agentguard"]
SEARCH_SECONDS = 1
LAG_SECONDS = 5
# The archive has some seventy words, so each is in most messages: a hard case for an index.
QUERIES = {
    "a word in most messages": ["the"],
    "a rare word": ["Ilse"],
    "an absent word": ["zeppelin"],
    "five common words": ["schema migrate retry ticket price"],
    "a phrase of common words": ['"deploy the server"'],
    "such a phrase, absent": ['"the a to of and in is"'],
    "agent, author and an old date": ["the", "--agent", "archive", "--author", "operator", "--until", "2026-09-03"],
    "filters that match nothing": ["mistaken", "--author", "tool"],
    "filters alone": ["--author", "machine"],
}
SCAN = "import sys; print(sum(b'zeppelin' in line.lower() for line in open(sys.argv[1], 'rb')))"


def seconds(command: list[str], folder: Path, runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def lags(folder: Path, count: int = 6) -> list[float]:
    """From appending a line to the big archive until a search finds it."""
    found = []
    command = [*AGENTGUARD, "index", "archive.jsonl", "--follow"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as follower:
        try:
            assert follower.stderr and b"Following" in follower.stderr.readline()
            for _ in range(count):
                word, start = f"n{time.time_ns()}", time.perf_counter()
                with (folder / "archive.jsonl").open("a") as file:
                    print(json.dumps({"session": "lag", "id": word, "role": "user", "content": word}), file=file)
                while not list(search(folder / "index.db", Query(word), 1)) and time.perf_counter() - start < 60:
                    time.sleep(0.02)
                found.append(time.perf_counter() - start)
        finally:
            follower.terminate()
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="keep the archive and the index here, and use them again")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = arguments.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        archive, index = folder / "archive.jsonl", folder / "index.db"
        if not archive.exists():
            write_archive(archive, arguments.messages)
        step = "update" if index.exists() else "build"
        took = seconds([*AGENTGUARD, "index", archive.name], folder)
        sizes = f"{archive.stat().st_size / 1e9:.2f} GB of archive, {index.stat().st_size / 1e9:.2f} GB of index"
        print(f"{step}: {took:.1f} s; {sizes}", flush=True)

        scan = seconds([sys.executable, "-c", SCAN, archive.name], folder, 3)
        print(f"{'a plain scan of the archive':32}{scan:6.2f} s")
        slowest = 0.0
        for name, words in QUERIES.items():
            took = seconds([*AGENTGUARD, "search", *words], folder, 5)
            slowest = max(slowest, took)
            print(f"{name:32}{took:6.2f} s  {took / scan:.2f} times the scan", flush=True)
        lag = max(lags(folder))
        print(f"{'longest lag while following':32}{lag:6.2f} s")
    return int(slowest >= SEARCH_SECONDS or lag >= LAG_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
