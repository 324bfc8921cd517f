"""Times `agentguard replay` against DuckDB and a plain script that find the same fires.

    python benchmarks/replay_speed.py [--messages 1000000] [--repeats 5] [--folder DIR]

Whole processes are timed in turn, and the median is taken. A million messages need about 6 GB of disk.
It needs Linux or macOS, for each process's peak memory. The exit status is 1 if a target is missed.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import yaml
from make_archive import as_one_document, write_archive

ROOT = Path(__file__).parent.parent
TRIGGER = "challenge@1.1.0"
# The peers are spared the shipped machinery rules: they get only the ones that this archive needs.
HEADER = r"^\[DATA [^\]]*\]\s*"
MARKER = r"^(<task-notification>|\[cron:|\[System Message\])"

DUCKDB = """
import sys, duckdb
path, header, marker, terms = sys.argv[1:]
duckdb.execute('SET enable_progress_bar = false')
print(duckdb.execute('''
    SELECT count(*) FROM read_json($1, format = 'newline_delimited', columns = {role: 'VARCHAR', content: 'VARCHAR'})
    WHERE role = 'user' AND NOT regexp_matches(content, $3)
      AND regexp_matches(replace(right(regexp_replace(content, $2, ''), 450), '’', chr(39)), $4, 'i')
''', [path, header, marker, terms]).fetchone()[0])
"""
SCRIPT = """
import json, re, sys
header, marker, terms = re.compile(sys.argv[2]), re.compile(sys.argv[3]), re.compile(sys.argv[4], re.IGNORECASE)
fires = 0
for line in open(sys.argv[1], encoding="utf-8"):
    message = json.loads(line)
    if message["role"] == "user" and not marker.match(message["content"]):
        fires += bool(terms.search(header.sub("", message["content"])[-450:].replace("’", "'")))
print(fires)
"""


class Timing(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # Of its largest process.
    fires: int


def run(command: list[str], folder: Path) -> Timing:
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status:
        sys.exit(f"this failed: {command}")
    answer = json.loads(output)
    fires = answer if isinstance(answer, int) else answer["results"][0]["fires"]
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Timing(seconds, usage.ru_utime + usage.ru_stime, megabytes, fires)


def prepare(folder: Path, count: int) -> dict[str, list[str]]:
    """Makes whichever files are missing, and returns the commands to time."""
    names = (f"{count}.jsonl", f"{count // 10}.jsonl", f"{count}.json", f"{count}.sqlite")
    archive, tenth, export, index = (folder / name for name in names)
    agentguard = [sys.executable, "-m", "agentguard"]
    build = [*agentguard, "index", str(archive), "--index", str(index)]
    for path, make in {
        archive: lambda: write_archive(archive, count),
        tenth: lambda: write_archive(tenth, count // 10),
        export: lambda: as_one_document(archive, export),
        index: lambda: subprocess.run(build, cwd=folder, check=True, stdout=sys.stderr),
    }.items():
        if not path.exists():
            print(f"Making {path}", file=sys.stderr)
            make()
    os.sync()
    compileall.compile_dir(ROOT / "agentguard", quiet=1)  # As pip does, and has done for the peers.

    trigger = yaml.safe_load((ROOT / "triggers" / f"{TRIGGER}.yaml").read_text("utf-8"))
    patterns = [each for term in trigger["terms"].values() for each in ([term] if isinstance(term, str) else term)]
    terms = "(?m)" + "|".join(f"(?:{pattern.removeprefix('(?m)')})" for pattern in patterns)
    replay = [*agentguard, "replay", "--json", "--trigger", TRIGGER]
    return {
        "DuckDB": [sys.executable, "-c", DUCKDB, str(archive), HEADER, MARKER, terms],
        "script": [sys.executable, "-c", SCRIPT, str(archive), HEADER, MARKER, terms],
        "replay": [*replay, str(archive)],
        "replay, index": [*replay, str(index)],
        "replay, a tenth": [*replay, str(tenth)],
        "replay, one JSON array": [*replay, str(export)],
    }


def report(timings: dict[str, list[Timing]]) -> bool:
    seconds = {name: median(each.seconds for each in runs) for name, runs in timings.items()}
    peaks = {name: max(each.megabytes for each in runs) for name, runs in timings.items()}
    print("| Process | Seconds | CPU seconds | Peak MB | Fires |\n|---|---|---|---|---|")
    for name, runs in timings.items():
        cpu = median(each.cpu for each in runs)
        print(f"| {name} | {seconds[name]:.2f} | {cpu:.2f} | {peaks[name]:.0f} | {runs[0].fires:,} |")
    counts = {each.fires for name, runs in timings.items() for each in runs if name != "replay, a tenth"}
    checks = [
        ("Raw files, against DuckDB", seconds["replay"] / seconds["DuckDB"], 1.5),
        ("Raw files, against the script", seconds["replay"] / seconds["script"], 0.5),
        ("Index, against DuckDB", seconds["replay, index"] / seconds["DuckDB"], 0.5),
        ("Ten times the input", seconds["replay"] / seconds["replay, a tenth"], 11),
        ("Largest replay process, MB", max(peak for name, peak in peaks.items() if name.startswith("replay")), 300),
        ("Different counts of fires", len(counts), 1),
    ]
    print("\n| Measure | Result | At most | |\n|---|---|---|---|")
    for name, value, most in checks:
        print(f"| {name} | {value:.3g} | {most} | {'met' if value <= most else 'MISSED'} |")
    return all(value <= most for _, value, most in checks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--folder", type=Path, help="keep the generated files here, and use them again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.folder or Path(temporary)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        commands = prepare(folder, arguments.messages)
        timings: dict[str, list[Timing]] = {name: [] for name in commands}
        for repeat in range(arguments.repeats):
            print(f"Round {repeat + 1} of {arguments.repeats}", file=sys.stderr)
            for name, command in commands.items():
                if not repeat or name != "replay, one JSON array":  # It is there for its memory, and is slow.
                    timings[name].append(run(command, folder))
    sys.exit(not report(timings))


if __name__ == "__main__":
    main()
