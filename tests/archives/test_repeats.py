"""Messages that share an id or a line."""

import json

import pytest

from agentguard.archives import read
from agentguard.replay import replay


def line(id, role, content, second=0, **more):
    return json.dumps({"role": role, "content": content, "id": id, "session": "s", "time": 1e9 + second} | more)


@pytest.mark.parametrize("indexed", [False, True])
def test_an_edited_message_is_read_again_and_a_copy_is_not(cli, tmp_path, indexed):
    push = [{"name": "bash", "args": {"command": "git push origin main"}}]
    edit = line("1", "user", "Never push to main.", 1)
    source = tmp_path / "a.jsonl"
    source.write_text(
        "\n".join([line("1", "user", "Go."), edit, edit, line("2", "assistant", "", 2, tool_calls=push), ""])
    )
    if indexed:
        cli("index", source, "--index", tmp_path / "index.db")
        source = tmp_path / "index.db"
    result = replay([source], ["constraint_lock"], workspace=tmp_path, jobs=1)
    assert result.messages["operator"] == 2
    assert [fire.action for fire in result.outcomes[0].fires] == ["lock", "block"]


@pytest.mark.parametrize(("before", "damage"), [(line("2", "user", "b") + ",", 0), (line("2", "user", "b")[:30], 1)])
def test_an_object_is_read_after_a_comma_or_a_torn_one(tmp_path, before, damage):
    (tmp_path / "a.jsonl").write_text(f"{line('1', 'user', 'a')}\n{before}{line('3', 'user', 'c')}\n")
    damaged = []
    texts = [each.content for each in read([tmp_path], damaged=damaged.append)]
    assert (texts[-1], len(texts), len(damaged)) == ("c", 3 - damage, damage)


def test_conversations_on_one_line_stay_apart(tmp_path):
    chat = json.dumps([{"role": "user", "content": "ok"}])
    (tmp_path / "a.jsonl").write_text(f"{chat}\n{chat}{chat}\n")
    assert len({each.session for each in read([tmp_path])}) == 3
