"""Times `agentguard replay` against DuckDB and a plain script that find the same fires.

    python benchmarks/replay_speed.py [--messages 1000000] [--repeats 5] [--folder DIR] [--only native|real]

There are two workloads: a generated native archive with one trigger, and copies of real Claude Code logs with the
default cards. The logs are not shipped: they are looked for under AGENTGUARD_DATA, or in ../shared/data.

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
from copy_real_logs import write_copies
from make_archive import as_one_document, write_archive

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("AGENTGUARD_DATA", ROOT.parent / "shared" / "data"))
REAL_LOGS = DATA / "archives" / "claude-code"
REAL_MEGABYTES = 330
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
# It runs one keyword trigger over the prompts, and no lock, so its count is not replay's.
DUCKDB_ON_LOGS = """
import sys, duckdb
files, terms = sys.argv[1:]
duckdb.execute('SET enable_progress_bar = false')
print(duckdb.execute('''
    SELECT count(*) FROM (
        SELECT coalesce(message ->> '$.content[0].text', message ->> '$.content') AS text
        FROM read_json($1, format = 'newline_delimited', columns = {type: 'VARCHAR', message: 'JSON'})
        WHERE type = 'user' AND (message ->> '$.content[0].type') IS DISTINCT FROM 'tool_result'
    ) WHERE regexp_matches(right(text, 450), $2, 'i')
''', [files, terms]).fetchone()[0])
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


class Check(NamedTuple):
    name: str
    value: float
    most: float


Timings = dict[str, list[Timing]]


def run(command: list[str], folder: Path) -> Timing:
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status:
        sys.exit(f"this failed: {command}")
    answer = json.loads(output)
    if isinstance(answer, dict) and (answer["duplicates"] or answer["skipped"]):
        sys.exit(f"this left messages out, so its time proves nothing: {command}")
    fires = answer if isinstance(answer, int) else sum(each["fires"] for each in answer["results"])
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Timing(seconds, usage.ru_utime + usage.ru_stime, megabytes, fires)


def trigger_pattern() -> str:
    trigger = yaml.safe_load((ROOT / "triggers" / f"{TRIGGER}.yaml").read_text("utf-8"))
    patterns = [each for term in trigger["terms"].values() for each in ([term] if isinstance(term, str) else term)]
    return "(?m)" + "|".join(f"(?:{pattern.removeprefix('(?m)')})" for pattern in patterns)


def prepare_native(folder: Path, count: int) -> dict[str, list[str]]:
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
    terms = trigger_pattern()
    replay = [*agentguard, "replay", "--json", "--trigger", TRIGGER]
    return {
        "DuckDB": [sys.executable, "-c", DUCKDB, str(archive), HEADER, MARKER, terms],
        "script": [sys.executable, "-c", SCRIPT, str(archive), HEADER, MARKER, terms],
        "replay": [*replay, str(archive)],
        "replay, index": [*replay, str(index)],
        "replay, a tenth": [*replay, str(tenth)],
        "replay, one JSON array": [*replay, str(export)],
    }


def prepare_real(folder: Path) -> dict[str, list[str]]:
    """As `prepare_native`, for the real logs."""
    logs = folder / "claude-code"
    if not logs.exists():
        print(f"Making {logs}", file=sys.stderr)
        write_copies(REAL_LOGS, logs, REAL_MEGABYTES)
    replay = [sys.executable, "-m", "agentguard", "replay", "--json", str(logs)]
    return {
        "DuckDB, real logs": [sys.executable, "-c", DUCKDB_ON_LOGS, f"{logs}/*/*.jsonl", trigger_pattern()],
        "replay, real logs": replay,
        "replay, real logs, no lock": [*replay, "--card", "challenge_card"],
    }


def cpu_ratio(timings: Timings, name: str, peer: str) -> float:
    """Each run is set against the peer's in the same round, which cancels some of a busy machine's drift."""
    return median(ours.cpu / theirs.cpu for ours, theirs in zip(timings[name], timings[peer], strict=True))


def native_checks(timings: Timings) -> list[Check]:
    seconds = {name: median(each.seconds for each in runs) for name, runs in timings.items()}
    same_input = ("DuckDB", "script", "replay", "replay, index", "replay, one JSON array")
    return [
        Check("Native, CPU against DuckDB", cpu_ratio(timings, "replay", "DuckDB"), 1.3),
        Check("Native, seconds against DuckDB", seconds["replay"] / seconds["DuckDB"], 1.5),
        Check("Native, seconds against the script", seconds["replay"] / seconds["script"], 0.5),
        Check("Index, seconds against DuckDB", seconds["replay, index"] / seconds["DuckDB"], 0.5),
        Check("Ten times the input", seconds["replay"] / seconds["replay, a tenth"], 11),
        Check("Different counts of fires", len({each.fires for name in same_input for each in timings[name]}), 1),
    ]


def report(timings: Timings) -> bool:
    peaks = {name: max(each.megabytes for each in runs) for name, runs in timings.items()}
    print("| Process | Seconds | CPU seconds | Peak MB | Fires |\n|---|---|---|---|---|")
    for name, runs in timings.items():
        seconds, cpu = median(each.seconds for each in runs), median(each.cpu for each in runs)
        print(f"| {name} | {seconds:.2f} | {cpu:.2f} | {peaks[name]:.0f} | {runs[0].fires:,} |")
    checks = native_checks(timings) if "replay" in timings else []
    if "replay, real logs" in timings:
        ratio = cpu_ratio(timings, "replay, real logs", "DuckDB, real logs")
        checks.append(Check("Real logs, CPU against DuckDB", ratio, 2.5))
    largest = max(peak for name, peak in peaks.items() if name.startswith("replay"))
    checks.append(Check("Largest replay process, MB", largest, 300))
    print("\n| Measure | Result | At most | |\n|---|---|---|---|")
    for name, value, most in checks:
        print(f"| {name} | {value:.3g} | {most} | {'met' if value <= most else 'MISSED'} |")
    return all(value <= most for _, value, most in checks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--folder", type=Path, help="keep the generated files here, and use them again")
    parser.add_argument("--only", choices=("native", "real"), help="time one workload alone")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.folder or Path(temporary)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        commands = {} if arguments.only == "real" else prepare_native(folder, arguments.messages)
        if arguments.only == "real" or (arguments.only is None and REAL_LOGS.is_dir()):
            commands |= prepare_real(folder)
        elif arguments.only is None:
            print(f"The real logs are left out: there is no {REAL_LOGS}", file=sys.stderr)
        os.sync()
        compileall.compile_dir(ROOT / "agentguard", quiet=1)  # As pip does, and has done for the peers.
        timings: Timings = {name: [] for name in commands}
        for repeat in range(arguments.repeats):
            print(f"Round {repeat + 1} of {arguments.repeats}", file=sys.stderr)
            for name, command in commands.items():
                if not repeat or name != "replay, one JSON array":  # It is there for its memory, and is slow.
                    timings[name].append(run(command, folder))
    sys.exit(not report(timings))


if __name__ == "__main__":
    main()
