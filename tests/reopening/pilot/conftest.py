import json
import shutil

import pytest

from agentguard.reopening.pilot.study import Study
from tests.reopening.pilot.helpers import RESPONDERS


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("study"))
    study.seal("development")
    return study.path


@pytest.fixture
def pilot(cli, sealed, tmp_path):
    shutil.copytree(sealed, tmp_path / "state" / "pilot")
    return lambda *args: cli("reopening", "pilot", *args)


@pytest.fixture
def results(pilot):
    def run(responder, instances=2):
        assert pilot("lock", "--model", f"{RESPONDERS}:{responder}").code == 0
        return pilot("run", "--instances", instances, "--budget", 10 * instances, "--json").json

    return run


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "state/pilot/development/calls.jsonl"
    return lambda: [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
