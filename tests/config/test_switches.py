import json
import logging

import pytest
import structlog

from agentguard import Guards, InputError
from agentguard.testing import Chat

PUSH = {"command": "git push origin main"}


def edit(chat, card, text):
    (chat.workspace / "state").mkdir(exist_ok=True)
    (chat.workspace / "state" / f"{card}.json").write_text(text)


def changes(chat):
    lines = (chat.workspace / "state" / "history" / "modes.jsonl").read_text().splitlines()
    return [(record["mode"], record["by"]) for record in map(json.loads, lines)]


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "null", '{"mode": "of"}', '{"mod": "off"}', '{"enabled": "false"}', '{"mode": ["off"]}']
)
def test_a_broken_state_file_is_reported_once_and_never_turns_a_gate_off(chat, caplog, text):
    chat.say("Never push to main.")
    edit(chat, "constraint_lock", text)
    for _ in range(2):
        chat.say("Carry on.")
        assert chat.call("bash", **PUSH).blocked
    [error] = caplog.records
    assert "constraint_lock.json" in error.message


def test_a_broken_state_file_keeps_on_a_gate_whose_default_is_off(chat):
    chat.card("payload_limit", max_bytes=5)
    edit(chat, "payload_limit", "{")
    chat.restart()
    assert chat.call("bash", command="a long command").blocked


def test_every_change_of_mode_is_logged_once_however_many_processes_notice(chat):
    other = Chat(chat.workspace, session="other")
    chat.switch("constraint_lock", "shadow")
    for text in ('{"mode": "off"}', '{"enabled": true}'):
        edit(chat, "constraint_lock", text)
        chat.say("Hello.")
        other.say("Hello.")
    assert changes(chat) == [("shadow", "command"), ("off", "file"), ("on", "file")]


def test_a_state_file_for_no_card_is_pointed_out(chat, caplog):
    edit(chat, "constraint_lok", '{"mode": "off"}')
    Guards(chat.workspace)
    assert "Did you mean 'constraint_lock'?" in caplog.text


@pytest.mark.parametrize("name", ["../escape", "/tmp/escape", "a/b", "..", ""])
def test_a_card_name_cannot_point_outside_state(chat, name):
    for place in (chat.guards.workspace.switch_path, chat.guards.workspace.fire_log_path):
        with pytest.raises(InputError):
            place(name)


def test_the_hosts_logging_set_up_neither_loses_a_fire_nor_is_changed(chat, capsys):
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL))
    try:
        before = structlog.get_config()
        chat.say("Never push to main.")
        assert structlog.get_config() == before
    finally:
        structlog.reset_defaults()
    [record] = map(json.loads, (chat.workspace / "state" / "constraint_lock.jsonl").read_text().splitlines())
    fixed = "v id time card card_hash mode session message call author action reason terms"
    assert record.keys() >= set(fixed.split())
    assert capsys.readouterr() == ("", "")
