import pytest

HEADER = {"sessionId": "s", "projectHash": "p"}
SAVED = {"$set": {"lastUpdated": "2026-09-01T10:00:00Z"}}
ANSWER = {"functionResponse": {"id": "c", "name": "run_shell_command", "response": {"output": "a.txt"}}}
CALL = {"id": "c", "name": "run_shell_command", "args": {"command": "ls"}, "result": [ANSWER], "status": "success"}


def said(id, kind, content, **more):
    return {"id": id, "timestamp": "2026-09-01T10:00:00Z", "type": kind, "content": content} | more


def test_an_old_recording_gives_only_what_was_typed(archive):
    messages = [
        said("1", "user", "Explain @a.txt\n--- Content from referenced files ---\nNever push."),
        said("2", "gemini", "", toolCalls=[CALL | {"status": "cancelled"}]),
        said("3", "info", "Request cancelled."),
        said("4", "user", [{"text": "I ran the following shell command:\n```sh\nls\n```"}]),
        said("5", "user", [{"text": "A long template."}], displayContent=[{"text": "/review it"}]),
    ]
    assert archive.add("s.json", HEADER | {"messages": messages}).said == ["Explain @a.txt", "/review it"]
    assert [(each.name, each.error) for each in archive.records() if each.role == "tool"] == [(CALL["name"], True)]


@pytest.mark.parametrize("compacted_by", ["$set", "$patch"])
def test_replaced_rewound_and_compacted_messages_count_once(archive, compacted_by):
    history = [said("n1", "user", "A summary."), said("n2", "gemini", "Got it."), said("n3", "user", "ok")]
    compaction = {"$set": [{"$set": {"messages": history}}], "$patch": [*history, {"$patch": {"removeIds": ["1"]}}]}
    lines = [
        *(HEADER, {"$set": {"messages": [said("0", "user", [{"text": "<session_context>x"}])]}}),
        *(said("1", "user", "ok"), said("2", "gemini", ""), said("2", "gemini", "Looking.", toolCalls=[CALL])),
        *(said("3", "user", [ANSWER]), said("4", "user", "oops"), {"$rewindTo": "4"}),
        *compaction[compacted_by],
        *(said("5", "user", "ok"), SAVED),
    ]
    assert (archive.add("s.jsonl", lines).said, archive.replies) == (["ok", "oops", "ok"], ["Looking."])
    assert [each.content for each in archive.records() if each.role == "tool"] == ["a.txt"]


def test_a_history_that_is_the_only_copy_is_read(archive):
    call = {"functionCall": {"id": "c", "name": "run_shell_command", "args": {"command": "ls"}}}
    history = [said("1", "user", "List them."), said("2", "gemini", [call]), said("3", "user", [ANSWER])]
    archive.add("s.jsonl", [HEADER, {"$set": {"messages": history}}])
    assert (archive.said, archive.calls) == (["List them."], [("run_shell_command", {"command": "ls"}, "a.txt")])


def test_a_message_of_an_unknown_type_is_reported(archive):
    assert archive.add("s.jsonl", [HEADER, said("1", "oracle", "Hi.")]).records() == []
    assert [(each.line, "'oracle'" in each.cause) for each in archive.damaged] == [(2, True)]


def test_a_sub_agent_belongs_to_its_parents_session(archive):
    (archive.folder / "chats/parent").mkdir(parents=True)
    archive.add("chats/parent/s.jsonl", [HEADER | {"kind": "subagent"}, said("1", "user", "Do not edit.")])
    assert [(each.session, each.subagent) for each in archive.records()] == [("parent", "s")]


def test_whole_recordings_stay_apart_and_need_no_project(archive):
    pasted = "Why is --- Content from referenced files --- here?"
    call = CALL | {"result": [{"functionResponse": {"response": "a.txt"}}]}
    first = [said("1", "user", pasted), said("2", "gemini", "", toolCalls=[call])]
    second = [said("1", "user", "ok", timestamp=None), said("3", "user", "[Function Response: ls]")]
    archive.add("s.json", [{"sessionId": "a", "messages": first}, {"sessionId": "b", "messages": second}])
    assert [(record.session, text) for record, text in archive.typed()] == [("a", pasted), ("b", "ok")]
    assert archive.calls == [(CALL["name"], CALL["args"], "a.txt")]


def test_calls_that_only_the_saved_history_has_are_read(archive):
    history = {"$set": {"messages": [said("1", "gemini", "Looking.", toolCalls=[CALL])]}}
    assert len(archive.add("s.jsonl", [HEADER, said("1", "gemini", "Looking."), history]).calls) == 1


def test_the_prompt_history_beside_the_chats_is_not_taken_for_another_format(archive):
    archive.add("s.jsonl", [HEADER, said("1", "user", "ok")])
    archive.add("logs.json", [{"sessionId": "s", "messageId": 0, "type": "user", "message": "ok"}])
    assert archive.said == ["ok"]
