"""The formats that other tools write. Every sample here is made up."""

import html
import json
import zipfile
from collections import Counter

import pytest

from agentguard import archives
from agentguard.config.machinery import Machinery
from agentguard.events import from_iso
from agentguard.workspace import Workspace

T0 = 1_790_000_000
FORMATS = ("codex", "openclaw-pi", "chatgpt", "claude-ai", "sharegpt", "open-webui", "otel", "langfuse")


class Archive:
    def __init__(self, folder):
        self.folder = folder
        self.machinery = Machinery(Workspace(folder).machinery_paths())
        self.damaged = []

    def add(self, name, value):
        text = "".join(json.dumps(line) + "\n" for line in value) if ".jsonl" in name else json.dumps(value, indent=1)
        (self.folder / name).write_text(text, "utf-8")
        return self

    def records(self, path=None):
        return list(archives.read([path or self.folder], damaged=self.damaged.append))

    def typed(self, path=None):
        users = [each for each in self.records(path) if each.role == "user" and not (each.machine or each.subagent)]
        judged = [(each, *self.machinery.classify(each.content)) for each in users]
        return [(record, text) for record, author, text in judged if author == "operator"]

    @property
    def said(self):
        texts = [text for _, text in self.typed()]
        assert self.damaged == []
        return texts

    @property
    def replies(self):
        return [each.content for each in self.records() if each.role == "assistant" and each.content]

    @property
    def calls(self):
        """Each call's name and arguments, with its result."""
        records = self.records()
        results = {each.tool_call_id: each.content for each in records if each.role == "tool"}
        calls = [call for each in records for call in each.tool_calls]
        return [(c.name, json.loads(c.args) if isinstance(c.args, str) else c.args, results.get(c.id)) for c in calls]


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


def test_public_archives_give_the_expected_messages_and_times(archive, data):
    expected = json.loads((data / "archives" / "expected.json").read_text("utf-8"))["files"]
    files = {name: want for name, want in expected.items() if want["format"] in FORMATS}
    assert {want["format"] for want in files.values()} == set(FORMATS)
    for name, want in files.items():
        path = data / "archives" / name
        assert archives.find([path]).sources[0].format == want["format"]
        typed, records = [record for record, _ in archive.typed(path)], archive.records(path)
        assert len(typed) == want["operator"], name
        if "operator_lines" in want:
            assert [record.line for record in typed] == want["operator_lines"], name
        if want["first_timestamp"] is None:
            assert {record.time for record in records} == {None}
            continue
        first, last = (from_iso(want[f"{end}_operator_timestamp"]) for end in ("first", "last"))
        assert span(typed) == pytest.approx((first, last), abs=0.001, rel=0), name
        first, last = (from_iso(want[f"{end}_timestamp"]) for end in ("first", "last"))
        if want["format"] in ("codex", "openclaw-pi", "otel", "langfuse"):  # With headers and silent spans.
            assert first <= span(records)[0] <= span(records)[1] <= last + 0.001, name
        else:
            assert span(records) == pytest.approx((first, last), abs=0.001, rel=0), name


def span(records):
    times = [record.time for record in records if record.time is not None]
    return min(times), max(times)


# Codex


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


# pi and OpenClaw


def session(id, *messages, **header):
    entries = [
        {"type": "message", "id": f"e{number}", "timestamp": f"2026-09-01T10:00:{number:02}Z", "message": message}
        for number, message in enumerate({"role": "user", "content": m} if isinstance(m, str) else m for m in messages)
    ]
    return [{"type": "session", "id": id, "timestamp": "2026-09-01T10:00:00Z", "cwd": "/w", **header}, *entries]


def test_a_reset_greeting_may_follow_any_notes_but_only_opens_a_session(archive):
    text = "Notes from yesterday\n\nA new session was started via /new or /reset. Greet the user."
    assert archive.add("s.jsonl", session("s", text, f"Why this?\n{text}")).said == [f"Why this?\n{text}"]


INFO = 'Conversation info (untrusted metadata):\n```json\n{"sender_id": "7"}\n```\n\n'
SENDER = 'Sender (untrusted metadata):\n```json\n{"name": "M"}\n```\n\n'


@pytest.mark.parametrize(
    "text",
    [
        f"System: [2026-03-04 14:05:01 PST] Slack DM from M: hello\n\n{INFO}{SENDER}[Wed 2026-03-04 14:05 PST] hello",
        f"System (untrusted): [2026-03-04 14:05] Exec done\nSystem: [14:06] More\n\n{INFO}hello",
        "[Thread history - for context]\nM: earlier\n\n[Current message - respond to this]\nhello",
        'Replied message (untrusted, for context):\n```json\n{"body": "x"}\n```\n\nhello',
        'Sender: ⟦openclaw:ctx⟧\n```json\n{"a": 1}\n```\n\nRecent: ⟦openclaw:ctx⟧\na\nb\n\nhello'
        "\n\nContext: ⟦openclaw:ctx⟧\nx",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nx\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nhello",
        "<active_memory_plugin>x</active_memory_plugin>\n<relevant-memories>\ny\n</relevant-memories>\nhello",
        "[Chat messages since your last reply - for context]\nT: hi\n[Current message - respond to this]\n"
        "[Telegram M id:7 2026-03-04 14:05 PST] hello\n[from: M (7)]\n[message_id: 9]",
        '<skill name="pdf" location="/s">\nsteps\n</skill>\n\nhello',
        [{"type": "text", "text": part} for part in (*INFO.split("\n", 1), "hello")],
    ],
)
def test_openclaw_wrappers_are_removed(archive, text):
    assert archive.add("s.jsonl", session("s", {"role": "user", "content": text})).said == ["hello"]


def test_openclaw_machinery_is_never_the_operator(archive):
    starts = [f"{INFO}Read HEARTBEAT.md", "[OpenClaw heartbeat poll]", "[cron:1 digest] go", "[System] restart"]
    starts += ["[Wed 2026-03-04 14:05 PST] [Subagent Context] You are", "[System Message] done", "Wake up, my friend!"]
    starts += ["[Inter-session message] x", "[Internal task completion event]", "Continue where you left off. Retry"]
    starts += ["Pre-compaction memory flush.", "System: [14:05] Exec done"]
    starts += ["[Startup context loaded by runtime]\nnotes\n\nA new session was started via /new or /reset. Greet"]
    inner = {"role": "user", "content": "do it", "provenance": {"kind": "inter_session"}}
    guest = {"role": "user", "content": "do it", "__openclaw": {"senderIsOwner": False}}
    others = [{"role": role, "content": "x"} for role in ("bashExecution", "custom", "hookMessage", "branchSummary")]
    assert archive.add("s.jsonl", session("s", *starts, inner, guest, *others, "see [cron: x]")).said == [
        "see [cron: x]"
    ]


def test_openclaw_bundles_are_split_unless_pasted(archive):
    bundle = f"[Queued messages while agent was busy]\n\n---\nQueued #1\n{INFO}ok"
    bundle += "\n\n---\nQueued #2\n[cron:1] x\n\n---\nQueued #3\nok"
    said = archive.add("s.jsonl", session("s", bundle, f"System: [14:05] x\n\n{bundle}", f"Why this?\n{bundle}")).said
    assert said[:4] == ["ok"] * 4 and len(said) == 5


def test_openclaw_gateway_rows_and_silent_replies_are_not_replies(archive):
    rows = [{"content": "NO_REPLY"}, {"content": "Hi"}, {"content": "Hi", "provider": "openclaw"}]
    assert archive.add("s.jsonl", session("s", *({"role": "assistant"} | row for row in rows))).replies == ["Hi"]


def test_openclaw_folders_are_read_by_their_index_and_forks_count_once(archive):
    archive.add("sessions.json", {"agent:main:cron:1": {"sessionId": "c"}, "agent:a:subagent:2": {"sessionId": "h"}})
    archive.add("c.jsonl", session("c", "report")).add("h.jsonl", session("h", "task"))
    archive.add("m.jsonl.reset.2026-09-02T10-00-00Z", session("m", "one")).add("m.trajectory.jsonl", session("t", "x"))
    archive.add("n.jsonl", session("n", "one", "two", parentSession="m.jsonl"))
    assert archive.said == ["one", "two"]


# Chat exports


def node(parent, role, *parts, kind="text", **more):
    message = {"author": {"role": role}, "create_time": T0, "content": {"content_type": kind, "parts": list(parts)}}
    return {"parent": parent, "message": message | more}


def chatgpt():
    mapping = {
        "kept": node("a", "user", {"asset_pointer": "x"}, {"content_type": "audio_transcription", "text": "spoken"}),
        "edited": node("a", "user", "first try"),
        "root": {"parent": None, "message": None},
        "about": node("root", "user", content={"content_type": "user_editable_context"}, create_time=None),
        "hidden": node("about", "user", "x", metadata={"is_visually_hidden_from_conversation": True}),
        "q": node("hidden", "user", "question"),
        "think": node("q", "assistant", "hm", kind="thoughts"),
        "call": node("think", "assistant", content={"content_type": "code", "text": "1+1"}, recipient="python"),
        "out": node("call", "tool", content={"content_type": "execution_output", "text": "2"}),
        "a": node("out", "assistant", "Two."),
    }
    return {"id": "c1", "mapping": mapping, "current_node": "kept"}


@pytest.mark.parametrize("wrap", [lambda c: [c], lambda c: c, lambda c: {"conversations": [c]}])
def test_chatgpt_reads_every_branch_with_the_visible_one_last(archive, wrap):
    assert archive.add("conversations.json", wrap(chatgpt())).said == ["question", "first try", "spoken"]
    assert (archive.replies, archive.calls) == (["Two."], [("python", {"input": "1+1"}, "2")])


def test_a_downloaded_zip_survives_loops_dangling_links_and_a_bad_node(archive):
    mapping = {"a": node("b", "user", "one"), "b": node("a", "user", "two"), "c": {"parent": "x", "message": {"id": 1}}}
    with zipfile.ZipFile(archive.folder / "export.zip", "w") as export:
        export.writestr("conversations-000.json", json.dumps([{"id": "z", "mapping": mapping, "current_node": "gone"}]))
        export.writestr("conversations-001.json", json.dumps([chatgpt()]))
        export.writestr("user.json", '{"id": "u"}')
    assert len(archive.typed()) == 5
    assert [damage.cause for damage in archive.damaged] == ["message c: this chatgpt record has no 'author'"]


def test_claude_ai_takes_the_words_once_and_splits_a_reply_at_its_tools(archive):
    text = {"type": "text", "text": "both"}
    used = [{"type": "tool_use", "name": "search", "input": {"q": "x"}}, {"type": "tool_result", "content": [text]}]
    messages = [
        {"sender": "human", "text": "both", "content": [text], "attachments": [{"extracted_content": "a file"}]},
        {"sender": "assistant", "text": "all", "content": [{"type": "thinking"}, *used, text | {"text": "Found."}]},
        {"sender": "human", "text": "", "content": [{"type": "text", "text": ""}]},
        {"sender": "human", "text": "old", "created_at": "2026-09-01T12:00:00+02:00", "updated_at": "2028-01-01"},
    ]
    assert archive.add("conversations.json", {"uuid": "c", "name": "", "chat_messages": messages}).said == [
        "both",
        "old",
    ]
    assert (archive.replies, archive.calls) == (["Found."], [("search", {"q": "x"}, "both")])
    assert archive.records()[-1].time == from_iso("2026-09-01T10:00:00Z")


def test_sharegpt_keeps_repeats_and_reads_calls(archive):
    turns = [("human", "hi"), ("function_call", '{"name": "f", "arguments": {"a": 1}}'), ("observation", "3")]
    turns += [("gpt", "Three."), ("human", "<image>"), ("human", "hi")]
    chat = {"conversations": [{"from": speaker, "value": value} for speaker, value in turns]}
    assert archive.add("d.jsonl", [chat, chat]).said == ["hi"] * 4
    assert archive.calls == [("f", {"a": 1}, "3")] * 2


def test_open_webui_reads_the_tree_once_in_order(archive):
    args = html.escape(json.dumps(json.dumps({"q": "x"})))
    markup = '<details type="reasoning" done="true">\nhm</details>\n'
    markup += (
        f'<details type="tool_calls" id="c1" name="old" arguments="{args}" result="&quot;r1&quot;"></details>\nOne.'
    )
    output = [
        {"type": "reasoning", "content": [{"text": "hm"}]},
        {"type": "function_call", "call_id": "c2", "name": "new", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c2", "output": [{"type": "input_text", "text": "r2"}]},
        {"type": "message", "content": [{"type": "output_text", "text": "Two."}]},
    ]
    tree = {
        "d": {"role": "assistant", "content": "", "output": output, "parentId": "c", "childrenIds": ["gone"]},
        "c": {"role": "user", "content": "second", "parentId": "b"},
        "b": {"role": "assistant", "content": markup, "parentId": "a"},
        "a": {"role": "user", "content": "first", "parentId": None, "timestamp": T0},
    }
    chat = {"id": "", "history": {"messages": tree, "currentId": "d"}, "messages": list(tree.values())}
    assert archive.add("chats.json", [{"id": "outer", "chat": chat}]).said == ["first", "second"]
    assert (archive.replies, archive.calls) == (["One.", "Two."], [("old", {"q": "x"}, "r1"), ("new", {}, "r2")])
    assert {each.session for each in archive.records()} == {"outer"}


# Traces


def says(*texts):
    """Messages in turn, the user's first."""
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "parts": [{"type": "text", "content": text}]} for n, text in enumerate(texts)]


def otel_span(trace, second, inputs=(), reply=None, parent="", **more):
    outputs = says("", reply)[1:] if isinstance(reply, str) else reply
    fields = {"input.messages": json.dumps(inputs), "output.messages": json.dumps(outputs), "conversation.id": "c"}
    return {
        "traceId": trace,
        "spanId": f"s{second}",
        "parentSpanId": parent,
        "startTimeUnixNano": str((T0 + second) * 10**9),
        "attributes": [{"key": f"gen_ai.{k}", "value": {"stringValue": v}} for k, v in (fields | more).items()],
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


@pytest.mark.parametrize("history", [(), ("ok", "A")])
@pytest.mark.parametrize("files", [1, 2])
def test_traces_count_each_send_once_whether_or_not_history_is_resent(archive, history, files):
    first, second = otel_span("t1", 1, says("ok"), "A"), otel_span("t2", 2, says(*history, "ok"), "B")
    if files == 1:
        archive.add("a.jsonl", [otlp(second), otlp(first)])
    else:
        archive.add("a.json", otlp(first)).add("b.json", otlp(second))
    assert [(record.time - T0, text) for record, text in archive.typed()] == [(1, "ok"), (2, "ok")]
    assert archive.replies == ["A", "B"]


def test_parents_results_and_helpers_add_nothing_typed(archive):
    call = [{"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "ask", "arguments": {"a": 1}}]}]
    result = [{"role": "user", "parts": [{"type": "tool_call_response", "id": "c1", "response": "42"}]}]
    spans = [
        otel_span("t", 1, says("question"), call),
        otel_span("t", 2, says("question"), call, "s1"),
        otel_span("t", 3, **{"operation.name": "execute_tool"}),
        otel_span("t", 4, says("You are a helper"), "42", "s3"),
        otel_span("t", 5, says("question") + call + result, "It is 42."),
    ]
    assert (archive.add("a.json", otlp(*spans)).said, archive.calls) == (["question"], [("ask", {"a": 1}, "42")])


def test_the_root_input_outranks_what_the_application_adds(archive):
    root = otel_span("t", 1, says("question"), "A", **{"operation.name": "invoke_agent"})
    archive.add("a.json", otlp(otel_span("t", 2, says("Context: x. Answer: question"), "A", "s1"), root))
    assert (archive.said, archive.replies) == (["question"], ["A"])


def test_jaeger_with_the_older_attributes(archive):
    tags = {f"gen_ai.prompt.{n}.content": f"m{n}" for n in range(11)}
    tags |= {f"gen_ai.prompt.{n}.role": "assistant" if n % 2 else "user" for n in range(11)}
    tags |= {"gen_ai.completion.0.tool_calls.0.name": "f", "gen_ai.completion.0.tool_calls.0.arguments": "{}"}
    one = {
        "traceID": "t",
        "spanID": "s",
        "startTime": T0 * 10**6,
        "tags": [{"key": k, "value": v} for k, v in tags.items()],
    }
    assert archive.add("j.json", {"data": [{"spans": [one]}]}).said == [f"m{n}" for n in range(0, 11, 2)]
    assert archive.calls == [("f", {}, None)]
    assert {(each.session, each.time) for each in archive.records()} == {("t", T0)}


@pytest.mark.parametrize(
    "given",
    [
        "question",
        {"query": "question"},
        {"messages": [["user", "question"]]},
        json.dumps(json.dumps({"messages": [{"type": "human", "content": "question"}]})),
        None,
    ],
)
def test_langfuse_inputs_in_any_shape(archive, given):
    asked = [{"role": "user", "content": "question"}, {"role": "tool", "content": {"name": "f", "parameters": {}}}]
    call = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]}
    steps = [(2, [*asked, call, {"role": "f", "content": "r", "tool_call_id": "c"}], "A"), (1, asked, call)]
    observations = [
        {"id": f"o{n}", "type": "GENERATION", "startTime": f"2026-09-01T10:00:0{n}Z", "input": inputs, "output": output}
        for n, inputs, output in steps
    ]
    trace = {"id": "t", "timestamp": "2026-09-01T10:00:00Z", "sessionId": None, "input": given, "output": "A"}
    assert archive.add("t.json", {"trace": trace, "observations": observations}).said == ["question"]
    assert Counter(each.role for each in archive.records()) == {"user": 1, "assistant": 2, "tool": 1}
    assert archive.calls == [("f", {}, "r")]
