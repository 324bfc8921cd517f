def line(kind, **payload):
    return {"timestamp": "2026-09-01T10:00:00Z", "type": kind, "payload": payload}


def item(role, *texts, **more):
    content = [{"type": "input_text", "text": text} for text in texts]
    return line("response_item", type="message", role=role, content=content, **more)


def event(text, kind="user_message"):
    return line("event_msg", type=kind, message=text)


def turn(text, reply="Done."):
    return [item("user", text), event(text), event(reply, "agent_message"), item("assistant", reply)]


META = line("session_meta", id="s1", source="cli")


def test_codex_counts_each_send_once_and_injected_text_never(archive):
    lines = [META, item("developer", "rules"), item("user", "<brand_new_context>x"), *turn("ok"), *turn("ok")]
    lines += [line("compacted", message="So far", replacement_history=[item("user", "ok")["payload"]])]
    lines += [item("user", "something injected later"), item("assistant", "Noted."), line("new_kind", a=1)]
    lines += turn("# Context from my IDE setup:\n## Open tabs: a.py\n## My request for Codex:\nfix it")
    lines += turn("PLEASE IMPLEMENT THIS PLAN:\n1. x")
    assert archive.add("r.jsonl", lines).said == ["ok", "ok", "fix it"]
    assert archive.replies == ["Done.", "Done.", "Noted.", "Done.", "Done."]


def test_codex_counts_a_send_once_when_both_kinds_of_event_hold_it(archive):
    newer = line("event_msg", type="item_completed", item={"type": "UserMessage", "content": [{"text": "ok"}]})
    assert archive.add("r.jsonl", [META, *[item("user", "ok"), event("ok"), newer] * 2]).said == ["ok", "ok"]


def test_codex_reads_completed_items(archive):
    def completed(kind, block, text):
        return line("event_msg", type="item_completed", item={"type": kind, "content": [{"type": block, "text": text}]})

    lines = [META, item("user", "<image>", "</image>", "what is it"), completed("UserMessage", "text", "what is it")]
    lines += [completed("AgentMessage", "Text", "A cat."), item("assistant", "A cat.")]
    assert (archive.add("r.jsonl", lines).said, archive.replies) == (["what is it"], ["A cat."])


def test_codex_without_events_is_judged_block_by_block(archive):
    kinds = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": ["app.notes", "user.text"]}}
    lines = [META, item("user", "# AGENTS.md instructions for /x", "first"), item("user", "<image>", "</image>")]
    assert archive.add("r.jsonl", [*lines, item("user", "unmarked", "second", **kinds)]).said == ["first", "second"]


def test_codex_legacy_files_have_bare_items(archive):
    call = {"type": "function_call", "name": "shell", "arguments": '{"command": ["ls"]}', "call_id": "c"}
    header = {"id": "s1", "timestamp": "2025-09-01T10:00:00Z", "instructions": None}
    output = {"type": "function_call_output", "call_id": "c", "output": "a.py"}
    archive.add("r.jsonl", [header, {"record_type": "state"}, item("user", "list")["payload"], call, output])
    assert (archive.said, archive.calls) == (["list"], [("shell", {"command": ["ls"]}, "a.py")])
    assert {(each.session, each.time) for each in archive.records()} == {("s1", None)}


def test_codex_joins_commentary_to_its_call_and_marks_failure(archive):
    call = line("response_item", type="custom_tool_call", name="apply_patch", input="*** Begin", call_id="c")
    output = line("response_item", type="custom_tool_call_output", call_id="c", output="Exit code: 1")
    _, reply, result = archive.add("r.jsonl", [META, *turn("fix", "Patching."), call, output]).records()
    assert (reply.content, reply.tool_calls[0].args, result.error) == ("Patching.", {"input": "*** Begin"}, True)


def test_codex_forks_and_subagents_do_not_repeat_their_parent(archive):
    parent = [META, *turn("one"), *turn("ok")]
    helper = line("session_meta", id="s3", forked_from_id="s1", source={"subagent": "review"})
    archive.add("a.jsonl", [helper, *parent, *turn("review this")]).add("b.jsonl", parent)
    archive.add("c.jsonl", [line("session_meta", id="s2", forked_from_id="s1"), *parent, *turn("ok")])
    archive.add("d.jsonl", [line("session_meta", id="s4"), *turn("one")])
    typed = [(record.session, text) for record, text in archive.typed()]
    assert typed == [("s1", "one"), ("s1", "ok"), ("s2", "ok"), ("s4", "one")]


def test_a_resumed_rollout_goes_on_with_its_session(archive):
    archive.add("a.jsonl", [META, *turn("Never push.")])
    archive.add("b.jsonl", [line("session_meta", id="s2"), META, *turn("Never push."), *turn("Go on.")])
    assert [(record.session, text) for record, text in archive.typed()] == [("s1", "Never push."), ("s1", "Go on.")]
