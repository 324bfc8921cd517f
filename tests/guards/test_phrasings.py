from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.events import Message
from agentguard.guards.brevity import Brevity
from agentguard.guards.completion import Completion
from agentguard.guards.diagnosis import Diagnosis
from agentguard.world import World

GUARDS = {"brevity": Brevity(max_lines=99), "diagnosis": Diagnosis(), "completion": Completion(World(Path()))}


def sent_back(kind, reply):
    memory = {"tasks": {"job-7": {"status": "claimed-done", "passed": []}}}
    return bool(list(GUARDS[kind].check(Message(author="assistant", text=reply), memory)))


@pytest.mark.parametrize("kind", GUARDS)
def test_each_phrasing_is_read_as_a_person_would_read_it(kind):
    lines = (Path(__file__).parent / "phrasings" / f"{kind}.txt").read_text("utf-8").splitlines()
    lines = [line for line in lines if line[0] in "+-"]
    assert [line for line in lines if sent_back(kind, line[2:].replace("\\n", "\n")) != (line[0] == "+")] == []


@pytest.mark.parametrize(
    ("kind", "reply"),
    [("diagnosis", "The VPN is down."), ("completion", "It is deployed."), ("brevity", "Please SSH into the box.")],
)
def test_quoted_words_are_not_the_replys_own(kind, reply):
    assert sent_back(kind, reply)
    for quoted in (f"The note reads “{reply}”", f"```\n{reply}\n```", f"> {reply}"):
        assert not sent_back(kind, quoted)


@given(st.lists(st.sampled_from([*"`'\"?.,:;-\n ", "```", "but ", "not ", "vpn ", "or ", "done", "run ", "so "])))
def test_no_text_makes_a_reply_guard_raise(pieces):
    for kind in GUARDS:
        assert sent_back(kind, "".join(pieces)) in (True, False)
