import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from agentguard.models import Reply
from agentguard.receipts import Receipts
from agentguard.workspace import Workspace

# Ten of twenty tasks need "Cite", and ten need "briefly".
SCORE = """import json, sys
skill = open(sys.argv[1]).read()
for n in range(20):
    print(json.dumps({"item": f"t{n}", "input": f"Task {n}", "score": ("Cite" if n < 10 else "briefly") in skill}))
"""

# Runs a command, and kills itself outright at the Nth step that changes the disk.
CRASH = """import os, signal, sys
from agentguard.cli import main
left = int(sys.argv[1])
def fatal(step):
    def run(*args, **options):
        global left
        left -= 1
        if left < 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return step(*args, **options)
    return run
os.replace, os.fsync = fatal(os.replace), fatal(os.fsync)
main(sys.argv[2:])
"""


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def store(space):
    return Receipts(space)


@pytest.fixture
def python(tmp_path):
    """Saves a script, and gives the command that runs it."""

    def save(code, name="score.py"):
        (tmp_path / name).write_text(code)
        return shlex.join([sys.executable, "-S", str(tmp_path / name)])

    return save


@pytest.fixture
def skill(tmp_path, cli, python):
    """SKILL.md, with the steps that take an edit of it towards an install."""

    class Skill:
        path = tmp_path / "SKILL.md"
        command = python(SCORE) + " {}"

        def propose(self, *edit, target="SKILL.md"):
            edit = edit or ("--new", "Cite the source.")
            return cli("change", "propose", target, "--text", "Where is that from?", *edit)

        def evaluate(self, *more, change="change-001"):
            return cli("change", "evaluate", change, "--command", self.command, *more)

        def accept(self):
            assert self.propose().code == self.evaluate().code == 0

        def install(self):
            self.accept()
            assert cli("install", "change-001").code == 0

        def show(self, change="change-001"):
            return cli("change", "show", change, "--json").json

    Skill.path.write_bytes(b"Answer briefly.\n")
    return Skill()


@pytest.fixture
def case(cli, python):
    """case-001, with a repair and an anti-signal, and the steps that follow."""

    class Case:
        passes = python("print('all good')", "check.py")

        def validate(self):
            return cli("ledger", "validate", "case-001", "--command", self.passes)

        def amend(self, *options):
            return cli("ledger", "record", "case-001", *options)

        def show(self):
            return cli("ledger", "cases", "case-001", "--json").json

    fields = (
        "--problem",
        "Replies gave no source.",
        "--repair",
        "Ask for one.",
        "--anti-signal",
        "A reply lacks a link.",
    )
    assert cli("ledger", "record", *fields).code == 0
    return Case()


@pytest.fixture
def scripted():
    """A model that gives these answers in turn, and keeps its prompts."""

    class Scripted:
        model = "scripted"

        def __init__(self, *answers):
            self.answers, self.prompts = list(answers), []

        def chat(self, messages, *, schema=None):
            self.prompts.append(messages)
            answer = self.answers.pop(0)
            return (
                answer
                if isinstance(answer, Reply)
                else Reply(answer if isinstance(answer, str) else json.dumps(answer))
            )

    return Scripted


@pytest.fixture
def crash():
    """Runs a command in a folder and kills it at that step. False if it ended before the step."""

    def run(folder: Path, step, *args):
        done = subprocess.run([sys.executable, "-c", CRASH, str(step), *args], cwd=folder, capture_output=True)
        assert not done.stderr
        return done.returncode != 0

    return run
