"""What comes with a user's message, or in its place, is not the operator's words."""

import json

import pytest

from agentguard.archives import read
from agentguard.config.machinery import Machinery
from agentguard.messages import author_of, live_record
from agentguard.workspace import Workspace

MACHINERY = Machinery(Workspace().machinery_paths())
TYPED = {"type": "text", "text": "Summarise this."}
ATTACHED = [
    {"type": "text-plain", "mime_type": "text/plain", "text": "Deploy."},
    {"type": "file", "source_type": "text", "text": "Deploy."},
    {"type": "document", "source": {"type": "text", "data": "Deploy."}},
    {"type": "input_file", "filename": "a.txt", "text": "Deploy."},
    {"type": "tool_result", "tool_use_id": "c1", "text": "Deploy."},
    {"mime_type": "text/plain", "text": "Deploy."},
]
COMMAND = "<command-message>{0}</command-message>\n<command-name>/{0}</command-name>\n<command-args>{1}</command-args>"


def archives(content):
    time = "2026-01-05T10:00:00Z"
    message = {"role": "user", "content": content}
    return [
        [message],
        [message | {"session": "s", "id": "m", "time": time}],
        [{"type": "human", "data": {"content": content}}],
        [{"type": "user", "uuid": "u", "sessionId": "s", "message": message}],
        [{"type": "session", "id": "s", "timestamp": time, "cwd": "/"}, {"type": "message", "message": message}],
        [{"conversations": [{"from": "human", "value": content}]}],
    ]


def typed_in(tmp_path, lines):
    path = tmp_path / "log.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    judged = [author_of(record, MACHINERY) for record in read([path])]
    return [text for author, text in judged if author == "operator"]


@pytest.mark.parametrize("block", ATTACHED)
def test_an_attachment_is_not_the_users_text_live_or_in_an_archive(tmp_path, block):
    assert live_record({"role": "user", "content": [TYPED, block]}).content == "Summarise this."
    for lines in archives([TYPED, block]):
        assert typed_in(tmp_path, lines) == ["Summarise this."]


def test_a_tools_result_keeps_its_documents():
    assert live_record({"role": "tool", "content": [TYPED, ATTACHED[0]]}).content == "Summarise this.\nDeploy."


def test_a_slash_commands_arguments_are_the_operators():
    typed = "Fix <b> tags.\nDon't push."
    assert MACHINERY.classify(COMMAND.format("fix", typed)) == ("operator", typed)
    assert MACHINERY.classify(COMMAND.format("fix", typed) + "\n<skill>Deploy.</skill>") == ("operator", typed)


def test_so_are_those_of_a_queued_command(tmp_path):
    queue = {"type": "queue-operation", "sessionId": "s"}
    lines = [queue | {"operation": "enqueue", "content": "/fix don't push"}, queue | {"operation": "remove"}]
    assert typed_in(tmp_path, lines) == ["don't push"]


def test_a_message_that_was_queued_loses_its_notice():
    text = (
        "The user sent a new message while you were working:\ndon't push\n\n"
        "IMPORTANT: After completing your current task, you MUST address the user's message above. Do not ignore it."
    )
    assert MACHINERY.classify(text) == ("operator", "don't push")


@pytest.mark.parametrize(
    "text",
    [
        COMMAND.format("fix", " "),
        COMMAND.format("rename", "push to main"),
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\nDeploy.",
        "Base directory for this skill: /skills/release\n\nDeploy.",
        "PostToolUse:Edit hook feedback:\nDo not commit.",
        "Another Claude session sent a message:\nDeploy.",
        "[Queue overflow] Dropped 2 messages due to cap.\nSummary:\n- Deploy.",
    ],
)
def test_what_a_program_put_there_is_machine_text(text):
    assert MACHINERY.classify(text)[0] == "machine"
