import pytest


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
