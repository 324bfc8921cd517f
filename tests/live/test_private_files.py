import os
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest

from agentguard import Guards
from tests.ways import Agent

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these are POSIX file modes")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def use(workspace):
    """Leaves a session, an inbox, fires, a switch and receipts. Returns the modes of the files and of the folders."""
    agent = Agent(workspace, "plain")
    agent.say("Never push to main.")
    agent.guards.release("t")
    agent.guards.switch("brevity", "on")
    paths = list((workspace / "state").rglob("*"))
    return [{stat.S_IMODE(path.stat().st_mode) for path in paths if path.is_dir() is kind} for kind in (False, True)]


@pytest.mark.parametrize("exists", [False, True])
def test_new_files_are_their_owners_alone(tmp_path, exists):
    if exists:
        (tmp_path / "state").mkdir()
    assert use(tmp_path) == [{0o600}, {0o700}]


def test_a_folder_with_the_group_bit_shares_them_with_that_group(tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state").chmod(0o2775)
    assert use(tmp_path) == [{0o660}, {0o2770}]


def test_a_file_keeps_the_mode_that_it_was_given(tmp_path):
    use(tmp_path)
    (tmp_path / "state/brevity.json").chmod(0o644)
    Guards(tmp_path).switch("brevity", "off")
    assert stat.S_IMODE((tmp_path / "state/brevity.json").stat().st_mode) == 0o644


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_git_leaves_out_our_files_and_not_the_projects_own(tmp_path):
    use(tmp_path)
    (tmp_path / "state/reducers.py").touch()
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    listed = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=tmp_path, text=True)
    assert listed == "?? state/reducers.py\n"


def test_init_makes_the_folder_private(tmp_path, cli):
    cli("init", tmp_path / "new")
    assert stat.S_IMODE((tmp_path / "new/state").stat().st_mode) == 0o700


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_writes_belongs_to_the_workspaces_owner(tmp_path):
    os.chown(tmp_path, 4321, -1)
    use(tmp_path)
    assert {path.stat().st_uid for path in tmp_path.rglob("*")} == {4321}


@pytest.mark.skipif(not hasattr(os, "setresuid") or os.geteuid() != 0, reason="only root can become another user")
@pytest.mark.parametrize(("mode", "said"), [(0o755, "Until it is mended, rules is on"), (0o700, "closed to this user")])
def test_a_switch_that_the_agent_cannot_read_is_reported(mode, said, caplog):
    options = {"rules": ["Never deploy."], "modes": {"rules": "off"}}
    with tempfile.TemporaryDirectory() as folder:  # Other users cannot enter pytest's.
        Guards(folder, **options).switch("rules", "on")
        Path(folder).chmod(0o755)
        Path(folder, "state").chmod(mode)
        os.setresuid(4321, 4321, 0)
        try:
            Guards(folder, **options)
        finally:
            os.setresuid(0, 0, 0)
    assert said in caplog.text
