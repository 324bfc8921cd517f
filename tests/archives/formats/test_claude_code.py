import json
from itertools import count

import pytest

from agentguard.archives import read
from agentguard.config.machinery import Machinery
from agentguard.events import from_iso
from agentguard.messages import author_of
from agentguard.replay import replay, sessions
from agentguard.replay.run import tasks
from agentguard.workspace import Workspace

NUMBERS = count()


def line(kind, content, **more):
    message = {"content": content, "id": more.pop("reply", None)}
    return {"type": kind, "uuid": f"u{next(NUMBERS)}", "sessionId": "s", "message": message} | more


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "sessionId": "s", "content": content}


def attached(prompt):
    return line("attachment", "", attachment={"type": "queued_command", "prompt": prompt, "commandMode": "prompt"})


def result(text, **more):
    return {"type": "tool_result", "tool_use_id": "c1", "content": text} | more


def save(path, lines):
    path.write_text("".join(json.dumps(each) + "\n" for each in lines))
    return path


def events(tmp_path, *lines):
    return [event for _, its in sessions([save(tmp_path / "s.jsonl", lines)]) for event in its]


def test_the_operators_lines_in_the_public_archives_are_the_expected_ones(data):
    machinery = Machinery(Workspace().machinery_paths())
    for name, facts in json.loads((data / "archives/expected.json").read_text())["files"].items():
        if facts["format"] == "claude-code":
            found = [
                each.line for each in read([data / "archives" / name]) if author_of(each, machinery)[0] == "operator"
            ]
            assert sorted(found) == facts["operator_lines"], name


REFUSED = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\ntyped"


@pytest.mark.parametrize(
    "lines",
    [
        [line("user", [result(REFUSED, is_error=True)]), line("user", [result(REFUSED)])],
        [line("user", [result("done"), {"type": "text", "text": "typed"}])],
        [queue("enqueue", "typed"), queue("remove"), queue("enqueue", "/cost"), queue("remove")],
        [queue("enqueue", "typed"), queue("dequeue"), line("user", "typed")],
        [queue("enqueue", "typed"), queue("remove"), attached("typed")],
        [attached("typed"), attached("<task-notification>done")],
        [line("user", "typed"), line("user", "a", isMeta=True), line("user", "b", isSidechain=True)],
        [line("user", "typed", origin={"kind": "human"}), line("user", "b", origin={"kind": "task-notification"})],
    ],
)
def test_what_was_typed_is_found_once_wherever_it_is_logged(tmp_path, lines):
    assert [event.text for event in events(tmp_path, *lines) if event.author == "operator"] == ["typed"]


def test_a_reply_over_several_lines_is_one_message_before_its_calls(tmp_path):
    call = {"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": "ls"}}
    reply, first, second, answer = events(
        tmp_path,
        line("assistant", [{"type": "text", "text": "Looking."}], reply="r"),
        line("assistant", [call], reply="r"),
        line("user", [result("a.txt")]),
        line("assistant", [call | {"id": "c2"}], reply="r"),
    )
    assert (reply.text, reply.final, first.args, second.id) == ("Looking.", False, {"command": "ls"}, "c2")
    assert (answer.author, answer.tool) == ("tool", "Bash")


def test_a_fork_under_a_new_session_id_repeats_nothing(tmp_path):
    prompt = line("user", "hello")
    save(tmp_path / "a.jsonl", [prompt])
    save(tmp_path / "b.jsonl", [prompt | {"sessionId": "fork"}, line("user", "hello", sessionId="fork")])
    assert replay([tmp_path]).messages["operator"] == 2


def test_two_messages_queued_in_the_same_instant_stay_two(tmp_path):
    queued = [queue("enqueue", text) | {"timestamp": "2026-01-01T00:00:00Z"} for text in ("yes", "now")]
    assert [event.text for event in events(tmp_path, *queued, queue("remove"), queue("remove"))] == ["yes", "now"]


def test_an_approved_plan_is_machinery_whatever_it_opens_with(tmp_path):
    assert events(tmp_path, line("user", "Do this: never push", planContent="never push"))[0].author == "machine"


PUSH = [{"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "git push origin main"}}]


def at(second):
    return {"timestamp": f"2026-09-01T10:00:0{second}Z"}


def lock_actions(folder, **options):
    found = replay([folder], ["constraint_lock"], **options)
    return [(fire.session, fire.action) for fire in found.outcomes[0].fires], found.sessions


@pytest.mark.parametrize("way", ["one file", "copied", "copied and renamed", "linked"])
def test_a_resumed_conversation_keeps_its_locks_under_a_new_id(tmp_path, way):
    ban = line("user", "Never push to main.", **at(1))
    push = line("assistant", PUSH, sessionId="new", parentUuid=ban["uuid"], **at(2))
    if way != "one file":
        save(tmp_path / "b.jsonl", [ban])
    copied = {"linked": [], "copied and renamed": [ban | {"sessionId": "new"}]}.get(way, [ban])
    save(tmp_path / "a.jsonl", [*copied, push])
    assert lock_actions(tmp_path) == ([("s", "lock"), ("s", "block")], 1)


def test_sessions_that_only_share_a_caveat_stay_apart(tmp_path):
    caveat = line("user", "Caveat: local commands follow.", isMeta=True)
    save(tmp_path / "a.jsonl", [caveat, line("user", "Never push to main.")])
    push = line("assistant", PUSH, sessionId="cleared", parentUuid=caveat["uuid"])
    save(tmp_path / "b.jsonl", [caveat | {"sessionId": "cleared"}, push])
    assert lock_actions(tmp_path) == ([("s", "lock")], 2)


def test_sessions_that_only_share_a_file_stay_apart(tmp_path):
    lines = [line("user", "Never push to main."), line("assistant", PUSH, sessionId="other", parentUuid="elsewhere")]
    assert lock_actions(save(tmp_path / "a.jsonl", lines)) == ([("s", "lock")], 2)


@pytest.mark.parametrize("since", [None, from_iso(at(2)["timestamp"])])
def test_a_session_is_run_whole_even_if_part_of_it_turns_up_in_anothers_file(tmp_path, monkeypatch, since):
    monkeypatch.setattr(tasks, "TASK_BYTES", 2)
    save(tmp_path / "a.jsonl", [line("assistant", PUSH, **at(2))])
    save(
        tmp_path / "b.jsonl",
        [line("user", "hi", sessionId="other", **at(3)), line("user", "Never push to main.", **at(1))],
    )
    assert lock_actions(tmp_path, since=since, jobs=1)[0][-1] == ("s", "block")


def test_a_person_in_a_chat_channel_is_the_operator_and_an_alert_is_not(tmp_path):
    person, alert = '<channel source="slack" user="ann">\ntyped\n</channel>', '<channel source="ci">Failed.</channel>'
    lines = [line("user", person, isMeta=True), line("user", alert, isMeta=True), attached(person)]
    assert [event.text for event in events(tmp_path, *lines) if event.author == "operator"] == ["typed", "typed"]


@pytest.mark.parametrize("as_array", [False, True])
def test_the_stream_of_a_scripted_run_marks_its_sub_agents(tmp_path, as_array):
    def streamed(text, parent):
        return {"type": "user", "session_id": "z", "parent_tool_use_id": parent, "message": {"content": text}}

    lines = [{"type": "system", "subtype": "init"}, streamed("typed", None), streamed("Do not edit.", "c")]
    path = save(tmp_path / "a.json", [lines] if as_array else lines)
    assert [(each.session, each.subagent) for each in read([path])] == [("z", ""), ("z", "c")]


def test_running_a_session_where_it_is_read_changes_no_fire(data, monkeypatch):
    def outcome():
        logs = [data / "archives/claude-code", data / "archives/claude-code-overlap"]
        found = replay(logs, ["constraint_lock", "challenge_card"], jobs=1)
        return [each.fires for each in found.outcomes], found.messages, found.duplicates

    in_memory = outcome()
    monkeypatch.setattr(tasks, "WHOLE_SESSION_BYTES", 0)
    assert outcome() == in_memory and all(in_memory[0]) and in_memory[2]
