"""How long `agentguard locks` takes over many sessions, beside a program that only parses their files.

    python benchmarks/listing.py [--sessions 10000] [--store POSTGRES_URL]

Each session holds three locks. The times are the CPU of whole processes, the best of five. A store should be an empty
database, and is left with the sessions in it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile

from agentguard.live.saved import session_name
from agentguard.testing import Chat
from agentguard.workspace import Workspace

PEER = "import glob, json; print(len([json.load(open(path)) for path in glob.glob('state/sessions/*.json')]))"


def best_seconds(folder: str, *arguments: str) -> tuple[float, str]:
    times = []
    for _ in range(5):
        start = sum(os.times()[2:4])
        output = subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True)
        times.append(sum(os.times()[2:4]) - start)
    return min(times), output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=10_000)
    parser.add_argument("--store", metavar="POSTGRES_URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as model, tempfile.TemporaryDirectory() as folder:
        chat = Chat(model)
        chat.say("Never push to main. Don't delete the backups. Do not modify the schema.")
        chat.guards.release("test", chat.guards.locks("test")[0]["id"])
        [saved] = chat.guards.workspace.backend.documents("sessions")
        [release] = chat.guards.workspace.backend.lines("inboxes", saved.name)
        state, ids = json.loads(saved.data), [f"thread-{number}" for number in range(options.sessions)]

        for store in dict.fromkeys([None, options.store]):
            backend = Workspace(folder, store=store).backend
            for id in ids:
                backend.write("sessions", session_name(id), json.dumps(state | {"session": id}))
            peer, _ = best_seconds(folder, "-c", PEER)
            command = ["-m", "agentguard", "locks", *(["--store", store] if store else [])]
            for waiting in (0, len(ids) // 10):
                for id in ids[:waiting]:
                    backend.append("inboxes", session_name(id), release.data.decode().strip())
                seconds, table = best_seconds(folder, *command)
                assert table.count("thread-") == len(ids)
                what = f"{'Postgres' if store else 'files'}, {waiting:,} with a release waiting"
                print(f"{what:45} {seconds:5.2f} s  {seconds / peer:4.1f} times the peer's {peer:.2f} s")


if __name__ == "__main__":
    main()
