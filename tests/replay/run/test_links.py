import json

import pytest

from agentguard.archives.index.updating import Index
from agentguard.config.machinery import Machinery
from agentguard.replay import replay
from agentguard.replay.run import scheduling, tasks
from agentguard.workspace import Workspace
from tests.replay.run.test_runner import PUSH, START, message, own_card, save

TELLS_CONTEXT = """
    listens, remembers = {listens}, {remembers}
    def check(self, event, memory):
        yield Verdict.attach(str(event.context.get("tier")))
"""
TELLS_RESULTS = """
    listens, remembers = {{"call", "tool"}}, {remembers}
    def check(self, event, memory):
        if isinstance(event, ToolCall):
            yield Verdict.block(f"{{event.name}} {{event.id}}")
        else:
            yield Verdict.attach(f"{{event.tool}} {{event.call}} {{event.error}}")
"""


def reasons(paths, workspace, **options):
    return [fire.reason for fire in replay(paths, ["own"], workspace=workspace, **options).outcomes[0].fires]


def indexed(path, workspace):
    with Index(workspace / "index.db", Machinery(Workspace(workspace).machinery_paths())) as index:
        index.update({str(path): None})
    return workspace / "index.db"


@pytest.mark.parametrize("remembers", [True, False])
@pytest.mark.parametrize("way", ["skimmed", "plain", "repaired", "cut", "index", "since"])
def test_a_context_holds_until_another_replaces_it(tmp_path, monkeypatch, remembers, way):
    own_card(tmp_path, TELLS_CONTEXT.format(listens={"call"}, remembers=remembers))
    call = {"role": "assistant", "tool_calls": PUSH}
    lines = [
        call,
        {"role": "system", "context": {"tier": "gold"}},
        call,
        call | {"session": "other"},
        {"role": "user", "context": "a column of text"},
        call,
        {"role": "user", "context": {"tier": "basic"}},
        call,
        {"role": "tool", "context": {}},
        call,
    ]
    lines = [message(second=number, content="x" * 300, **line) for number, line in enumerate(lines)]
    if way != "plain":
        lines = [line | {"id": number if way == "repaired" else f"m{number}"} for number, line in enumerate(lines)]
    save(tmp_path / "logs/a.jsonl", lines[5:])
    save(tmp_path / "logs/b.jsonl", lines[:5])
    source, options, expected = tmp_path / "logs", {"jobs": 1}, ["None", "gold", "None", "gold", "basic", "None"]
    if way == "cut":
        monkeypatch.setattr(tasks, "TASK_BYTES", 400)
        monkeypatch.setattr(scheduling, "SESSION_BYTES", 1)
        options = {"jobs": 2}
    elif way == "index":
        source = indexed(source, tmp_path)
    elif way == "since":
        options, expected = {"jobs": 1, "since": START + 5}, expected[3:]
    assert reasons([source], tmp_path, **options) == expected


def test_a_conversations_context_reaches_its_messages_and_the_index_masks_it(tmp_path):
    own_card(tmp_path, TELLS_CONTEXT.format(listens={"operator"}, remembers=False))
    said = {"role": "user", "content": "hello"}
    messages = [said, {"role": "assistant", "content": "hi", "context": {"tier": "basic"}}, said]
    context = {"tier": "gold", "password": "tulips-in-March-42"}
    path = save(tmp_path / "a.jsonl", [{"id": "s", "context": context, "messages": messages}])
    index = indexed(path, tmp_path)
    assert reasons([path], tmp_path, jobs=1) == reasons([index], tmp_path, jobs=1) == ["gold", "basic"]
    assert b"tulips" not in index.read_bytes()


@pytest.mark.parametrize("remembers", [True, False])
def test_each_result_names_its_call_and_tool_though_ids_are_missing_or_reused(tmp_path, remembers):
    own_card(tmp_path, TELLS_RESULTS.format(remembers=remembers))
    lines = [
        {"role": "assistant", "tool_calls": [{"id": "0", "name": "never_answered"}]},
        {"role": "assistant", "tool_calls": [{"id": "0", "name": "find"}]},
        {"role": "tool", "tool_call_id": "0", "is_error": True},
        {"role": "assistant", "id": "m", "tool_calls": [{"name": "a"}, {"name": "b"}, {"name": "c"}]},
        {"role": "tool", "tool_name": "b"},
        {"role": "tool"},
        {"role": "tool"},
    ]
    path = save(tmp_path / "a.jsonl", [json.dumps(message(second=at, **line)) for at, line in enumerate(lines)])
    assert reasons([path], tmp_path, jobs=1) == [
        *("never_answered 0", "find 0", "find 0 True"),
        *("a m.0", "b m.1", "c m.2", "b m.1 False", "a m.0 False", "c m.2 False"),
    ]
