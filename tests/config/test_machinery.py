import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard import InputError
from agentguard.config.machinery import Machinery
from agentguard.workspace import SHIPPED
from tests.paths import V1

RULES = SHIPPED / "triggers" / "machinery.yaml"
OWN = V1 / "archives/machinery.yaml"
classify = Machinery([RULES]).classify
INFO = 'Conversation info (untrusted metadata):\n```json\n{"sender": "7"}\n```\n\n'


@pytest.mark.parametrize(
    "text",
    [
        "",
        "  \n",
        "<task-notification>done</task-notification>",
        "[Worker result: build] actually fine",
        "[DATA from=router] [digest 07:00] three tickets",
        "Shadow update: you're wrong was seen twice",
        "[CRON:daily] go",
        "<command-name>/clear</command-name>",
        "[Request interrupted by user for tool use]",
        "Implement the following plan:\n1. Never push",
        "<system-reminder>be brief</system-reminder>",
        "# AGENTS.md instructions for /repo\nDo not commit.",
        f"{INFO}Read HEARTBEAT.md if it exists.",
        "System: [2026-03-04 14:05:00 PST] Exec finished",
        "[Wed 2026-03-04 14:05 PST] [Subagent Context] You are a helper.",
        "[Startup context loaded]\nnotes\nA new session was started via /new or /reset.",
        "Wake up, my friend!",
        "Tool loaded.",
    ],
)
def test_machinery_is_not_the_operator(text):
    assert classify(text)[0] == "machine"


@pytest.mark.parametrize(
    "wrapped",
    [
        "[DATA channel=web]\n{}",
        "DATA: from the router\n{}",
        "<ide_opened_file>a.py</ide_opened_file>\n{}",
        "{}\n<system-reminder>it’s late</system-reminder>",
        "# Context from my IDE setup:\n## Open tabs:\n- a\n## My request for Codex:\n{}",
        '<skill name="review">Do not merge.</skill>\n\n{}',
        "System: [2026-03-04 14:05:00 PST] Slack DM: preview\nof two lines\n\nINFO[Wed 2026-03-04 14:05 PST] {}",
        "Sender: ⟦openclaw:ctx⟧\nsomeone\n\n{}\n\nContext: ⟦openclaw:ctx⟧\nmore\n\nand more",
        "[Chat messages since your last reply - for context]\nA: hi\n[Current message - respond to this]\n{}",
        "[Telegram Ann id:7 2026-03-04 14:05] {}\n[message_id: 12]",
    ],
)
def test_wrappers_come_off_and_the_words_stay_as_typed(wrapped):
    typed = "That’s wrong, café is “right”."
    assert classify(wrapped.format(typed).replace("INFO", INFO)) == ("operator", typed)


@pytest.mark.parametrize(
    "text",
    [
        "Why does the log say <task-notification> here?",
        "I saw this:\n[cron:daily] failed",
        "Stop hook says it failed",
        "[Image #1] what is this?",
        "implement the following plan: never push",
        "Data: the numbers are off\nplease look",
        "Wake up, my friend! We have work.",
        "Tool loaded. Now deploy it.",
        "What does <system-reminder>x</system-reminder> mean?",
    ],
)
def test_a_person_may_mention_a_marker(text):
    assert classify(text) == ("operator", text)


def test_a_workspace_adds_and_drops_rules():
    own = Machinery([RULES, OWN]).classify
    assert own("<returncode>0</returncode>")[0] == "machine"
    assert own("ticket 12: hello\n<context a='b'>x</context>\nSent from my phone") == ("operator", "hello")
    assert own("[cron:daily] go")[0] == "operator"


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        ("markers: {a: '('}", "markers.a: bad pattern"),
        ("markers: {hartbeat: null}", "'heartbeat'"),
        ("format: 2", "format"),
    ],
)
def test_a_bad_rule_is_named(tmp_path, rules, fault):
    (tmp_path / "machinery.yaml").write_text(rules)
    with pytest.raises(InputError, match=fault):
        Machinery([RULES, tmp_path / "machinery.yaml"])


@given(st.lists(st.sampled_from(["[DATA x]", "<system-reminder>", "</system-reminder>", "\n", "é’", "\ud83d", "a"])))
def test_stripping_only_ever_removes_text(parts):
    text = "".join(parts)
    rest = iter(text)
    assert all(character in rest for character in classify(text)[1])


def test_a_marker_can_name_the_sender_in_a_header(tmp_path):
    (tmp_path / "machinery.yaml").write_text("""markers: {bot: 'Sender \\(untrusted metadata\\):[^}]*"id": "U042"'}""")
    own = Machinery([RULES, tmp_path / "machinery.yaml"]).classify
    text = '[Wed 2026-03-04 14:05 PST] Sender (untrusted metadata):\n```json\n{"id": "U042"}\n```\n\nNever push.'
    assert own(text) == ("machine", "Never push.")
    assert own(text.replace("U042", "U007")) == ("operator", "Never push.")
