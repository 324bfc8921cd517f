"""What format 1 stored must open in every later release. Never regenerate these fixtures."""

import gzip
import shutil

import pytest
from langchain_core.messages import RemoveMessage
from langgraph.checkpoint.sqlite import SqliteSaver

from agentguard import InputError
from agentguard.config.switches import logged_modes
from agentguard.graph.scripted import calls
from agentguard.testing import Chat
from tests.paths import V1
from tests.ways import APPROVE, Agent


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(V1 / "workspace", tmp_path, dirs_exist_ok=True)


def test_cards_switches_and_logs_open(cli, chat):
    rows = {row["card"]: row for row in cli("status", "--json").json}
    assert rows["challenge_card"]["mode"] == "off"
    assert (rows["registry_grounding"]["version"], rows["registry_grounding"]["configured"]) == ("1.1.0", True)
    assert logged_modes(chat.guards.workspace) == {"challenge_card": "off"}
    fires = cli("fires", "--json")
    assert ([fire["action"] for fire in fires.json], fires.err) == (["lock", "lock", "lock", "hold"], "")


def test_a_plain_session_keeps_its_lock_and_its_waiting_release(tmp_path):
    chat = Chat(tmp_path, session="plain")
    chat.say("Carry on.")
    assert chat.call("bash", command="git push origin main").blocked
    assert chat.call("bash", command="rm -r logs").allowed


def test_a_checkpoint_keeps_its_hold_and_its_lock(tmp_path):
    (tmp_path / "db").write_bytes(gzip.decompress((tmp_path / "checkpoints.sqlite.gz").read_bytes()))
    with SqliteSaver.from_conn_string(str(tmp_path / "db")) as saver:
        agent = Agent(tmp_path, "middleware", saver=saver)
        agent.resume(APPROVE)
        agent.graph.update_state(agent.config, {"messages": [RemoveMessage(id="u0")]})
        agent.say("Carry on.", calls("bash", command="git push origin main"), id="later")
    assert [ran[:2] for ran in agent.ran] == [("dispatch", "bacon")]


def test_a_newer_format_is_refused_rather_than_misread(tmp_path):
    for path in (tmp_path / "state/sessions").glob("*.json"):
        path.write_text(path.read_text().replace('{"v": 1', '{"v": 2', 1))
    with pytest.raises(InputError, match="newer agentguard"):
        Chat(tmp_path, session="plain").say("Carry on.")
