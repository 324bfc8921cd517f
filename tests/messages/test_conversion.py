"""What a guard is shown of a message, whatever shape the host gave it."""

import pytest

from agentguard import Guards
from agentguard.testing import Chat, ManualClock

SPY = """
from agentguard import ToolCall, Verdict

class Spy:
    def check(self, event, memory):
        shown = event.args if isinstance(event, ToolCall) else (event.author, event.text, event.time)
        yield Verdict.attach(repr(shown))
"""
NOW = 1_800_000_000


@pytest.fixture
def shown(tmp_path):
    """Gives what a guard saw of a message in a plain loop, or of the arguments of a call in the reply."""
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards" / "spy.py").write_text(SPY)
    Chat(tmp_path).card("spy", "spy.py:Spy", mode="shadow")
    fires = []
    session = Guards(tmp_path, on_fire=fires.append, clock=ManualClock(NOW)).session("s")

    def run(message, **call):
        reply = {"role": "assistant", "tool_calls": [{"function": {"name": "act", **call}}] if call else []}
        session.run_tools(session.respond([message], lambda prompt: reply), {"act": lambda **args: "ok"})
        return [fire.reason for fire in fires if fire.card == "spy"][-1 if call else 0]

    return run


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"content": {"done": True, "note": None}}, ("operator", '{"done": true, "note": null}', NOW)),
        ({"content": {"type": "text", "text": "Hi."}}, ("operator", "Hi.", NOW)),
        ({"content": [{"type": "text", "text": "a"}, {"type": "image"}, "b"]}, ("operator", "a\nb", NOW)),
        ({"content": "half \ud800"}, ("operator", "half ?", NOW)),
        ({"content": "Hi.", "role": "human"}, ("operator", "Hi.", NOW)),
        ({"content": "Hi.", "source": "machine"}, ("machine", "Hi.", NOW)),
        ({"content": "Hi.", "additional_kwargs": {"lc_source": "summary"}}, ("machine", "Hi.", NOW)),
        ({"content": "Hi.", "time": "2026-10-12T07:15:00Z"}, ("operator", "Hi.", 1_791_789_300.0)),
        ({"content": "Hi.", "time": 1_791_789_300_000}, ("operator", "Hi.", 1_791_789_300.0)),
        ({"content": "Hi.", "time": "soon"}, ("operator", "Hi.", NOW)),
    ],
)
def test_a_messages_author_text_and_time(shown, fields, expected):
    assert shown({"role": "user", **fields}) == repr(expected)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [({"a": 1}, {"a": 1}), ('{"a": 1}', {"a": 1}), ("ls -l", {"input": "ls -l"}), ("[1]", {"input": [1]}), ("", {})],
)
def test_a_calls_arguments_are_always_a_mapping(shown, arguments, expected):
    assert shown({"role": "user", "content": "Go."}, arguments=arguments) == repr(expected)
