import shutil

import pytest

from agentguard.errors import InputError
from agentguard.testing import Chat
from tests.paths import V1

FIXTURES = V1 / "grounding"


@pytest.fixture
def chat(chat):
    (chat.workspace / "workers.yaml").write_text("[falcon, beacon, piper, worker-2, worker-3]")
    chat.card("registry_grounding", arguments={"dispatch": ["worker", "tasks[].owner"]}, registry="workers.yaml")
    chat.say("Go ahead.")
    return chat


def edit(remember=True, **args):
    return {"type": "edit", "edited_action": {"name": "dispatch", "args": args}, "remember": remember}


def test_an_exact_name_and_other_tools_pass_without_a_fire(chat):
    assert chat.call("dispatch", worker="falcon").allowed
    assert chat.call("search", worker="nobody").allowed
    assert chat.fires == []


def test_the_tool_gets_canonical_names_at_any_depth(chat):
    outcome = chat.call("dispatch", worker="Worker Two", tasks=[{"owner": ["PIPER", "falcon"], "note": "Beacon"}])
    assert outcome.args == {"worker": "worker-2", "tasks": [{"owner": ["piper", "falcon"], "note": "Beacon"}]}


@pytest.mark.parametrize("worker", ["bacon", "worker-4", "", 7, {"name": "falcon", "or": "bacon"}, ["falcon", "bacon"]])
def test_anything_else_is_held(chat, worker):
    outcome = chat.call("dispatch", worker=worker)
    assert outcome.held and not outcome.allowed


def test_a_hold_offers_three_candidates(chat):
    reason = chat.call("dispatch", worker="bacon").fires[0].reason
    assert "Nearest: beacon, falcon, " in reason and reason.count(",") == 2


def test_an_edit_is_remembered_only_when_asked(chat):
    assert chat.call("dispatch", worker="fall con", answer=edit(False, worker="falcon")).args == {"worker": "falcon"}
    assert chat.call("dispatch", worker="fall con").held
    assert chat.call("dispatch", worker="fall con", answer=edit(worker="Falcon")).args == {"worker": "falcon"}
    chat.restart()
    assert chat.call("dispatch", worker="Fall-Con").args == {"worker": "falcon"}


def test_an_edit_to_another_unknown_name_neither_runs_nor_is_saved(chat):
    assert not chat.call("dispatch", worker="fall con", answer=edit(worker="eagle")).allowed
    assert not (chat.workspace / "state" / "aliases").exists()


def test_a_reordered_list_teaches_nothing(chat):
    chat.call("dispatch", worker=["bacon", "piper"], answer=edit(worker=["piper", "beacon"]))
    assert chat.call("dispatch", worker="bacon").held


def test_an_alias_lapses_when_the_registry_changes(chat):
    chat.call("dispatch", worker="bacon", answer=edit(worker="beacon"))
    (chat.workspace / "workers.yaml").write_text("[Bacon, beacon]")
    assert chat.call("dispatch", worker="bacon").args == {"worker": "Bacon"}
    (chat.workspace / "workers.yaml").write_text("[falcon]")
    assert chat.call("dispatch", worker="bacon").held


def test_a_registry_that_breaks_blocks(chat):
    (chat.workspace / "workers.yaml").write_text("[falcon")
    assert chat.call("dispatch", worker="falcon").blocked


def test_a_callable_is_asked_each_time(tmp_path):
    names = ["falcon"]
    chat = Chat(tmp_path, lookups={"workers": lambda: names})
    chat.card("registry_grounding", arguments={"dispatch": ["worker"]}, lookup="workers")
    assert chat.call("dispatch", worker="piper").held
    names.append("piper")
    assert chat.call("dispatch", worker="Piper").args == {"worker": "piper"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"arguments": {"dispatch": ["worker"]}}, "needs a `registry`"),
        ({"arguments": {"dispatch": []}, "registry": "workers.yaml"}, "list the arguments"),
        ({"registry": "absent.yaml"}, "absent.yaml"),
    ],
)
def test_a_card_that_could_never_work_is_an_error(chat, options, cause):
    with pytest.raises(InputError, match=cause):
        chat.card("registry_grounding", **options)


def test_version_1_files_open_and_newer_ones_are_refused(chat):
    shutil.copy(FIXTURES / "workers.yaml", chat.workspace)
    (saved := chat.workspace / "state" / "aliases" / "saved.json").parent.mkdir()
    shutil.copy(FIXTURES / "saved.json", saved)
    assert chat.call("dispatch", worker=["fall con", "the spare"]).args == {"worker": ["falcon", "worker-2"]}
    saved.write_text('{"v": 2}')
    assert "format 2 needs a newer agentguard" in chat.call("dispatch", worker="falcon").text
