"""The commands obey settings that `Guards` does not, and the two must not part in silence."""

import json

import pytest
from langgraph.store.memory import InMemoryStore

from agentguard import Guards, InputError

APP = 'from agentguard import Guards\nguards = Guards(rules=["Never deploy."])\n'


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AGENTGUARD_WORKSPACE", "app.py:guards")
    (tmp_path / "app.py").write_text(APP)


def test_guards_on_files_warn_that_the_commands_use_a_store(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("AGENTGUARD_STORE", "postgresql://app:tulip42@127.0.0.1/agents")
    Guards(tmp_path, store=InMemoryStore())
    assert not caplog.records
    Guards(tmp_path)
    assert "AGENTGUARD_STORE is set" in caplog.text
    assert "tulip42" not in caplog.text


@pytest.mark.parametrize("reference", ["app.py:guards", "app:guards"])
def test_guards_refuse_another_object_as_their_workspace(app, reference):
    with pytest.raises(InputError, match="names a Guards object"):
        Guards(reference, rules=["Never push to main."])


@pytest.mark.parametrize("options", [[], ["-w", "app.py:guards"]])
def test_a_command_imports_the_object_that_the_variable_names(app, options, cli, caplog):
    rows = {row["card"]: row for row in json.loads(cli(*options, "status", "--json").out)}
    assert [rule["says"] for rule in rows["rules"]["rules"]] == ["Never deploy."]
    assert not caplog.records


def test_guards_keep_their_own_cards_whatever_the_variable_names(app, tmp_path, caplog):
    workspace = Guards(rules=["Never push to main."]).workspace
    assert (workspace.root, workspace.reference) == (tmp_path, None)
    assert "push" in str(workspace.in_code.cards)
    assert not caplog.records
    Guards()
    assert "only the commands import" in caplog.text
