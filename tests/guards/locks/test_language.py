"""The made-up conversations and messages in scenarios/, and the shared data."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentguard.events import Message, ToolCall
from agentguard.guards.locks import ConstraintLock

SCENARIOS = Path(__file__).parent / "scenarios"
GUARD = ConstraintLock()
GUESSING = ConstraintLock(guess_in_code=True)
SESSIONS = [
    (GUESSING if path.name == "09.txt" else GUARD, block.strip().splitlines())
    for path in sorted(SCENARIOS.glob("[0-9]*.txt"))
    for block in path.read_text("utf-8").split("\n\n")
    if not block.startswith("#")
]
# A known miss must still be one, so that its line is put right when it is fixed.
OUTCOMES = {
    "block": ["block"],
    "hold": ["hold"],
    "allow": ["allow"],
    "missed-stop": ["allow"],
    "missed-allow": ["block", "hold"],
}
MESSAGES = [line for line in (SCENARIOS / "messages.txt").read_text("utf-8").splitlines() if line[0] in "+-"]


def locks(text):
    memory = {}
    list(GUARD.check(Message(author="operator", text=text), memory))
    return [lock["text"] for lock in memory.get("locks", ())]


@pytest.mark.parametrize(("guard", "lines"), SESSIONS, ids=[lines[0][3:60] for _, lines in SESSIONS])
def test_clear_breaches_are_blocked_doubtful_ones_held_and_other_calls_allowed(guard, lines):
    memory = {}
    for number, line in enumerate(lines):
        kind, rest = line.split(" ", 1)
        if kind in ("u:", "a:"):
            author = "operator" if kind == "u:" else "assistant"
            list(guard.check(Message(author=author, text=rest.replace("\\n", "\n"), id=f"m{number}"), memory))
        else:
            tool, args = rest.split(" ", 1)
            name, args = ("bash", {"command": args}) if tool == "$" else (tool, yaml.safe_load(args))
            actions = {verdict.action for verdict in guard.check(ToolCall(name=name, args=args), memory)}
            outcome = next((action for action in ("block", "hold") if action in actions), "allow")
            assert outcome in OUTCOMES[kind], line


@pytest.mark.parametrize(("missed", "met"), [("missed-stop", ("block", "hold")), ("missed-allow", ("allow",))])
def test_known_misses_are_few(missed, met):
    kinds = [line.split()[0] for guard, lines in SESSIONS if guard is GUARD for line in lines]
    assert kinds.count(missed) < 0.02 * sum(map(kinds.count, met))


@pytest.mark.parametrize("line", MESSAGES)
def test_prohibitions_are_told_from_other_negations(line):
    assert bool(locks(line[2:])) == (line[0] == "+")


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nDo not push.\n```",
        "> Do not push.",
        "    # do not push",
        "WARNING: do not push",
        "<log>Do not push.</log>",
        "The banner says:\nDo not push.",
        'It printed "Stop. Do not push. Ever."',
    ],
)
def test_pasted_text_takes_no_lock_and_hides_none(pasted):
    assert locks(f"Look at this.\n{pasted}\n\nNever deploy.") == ["Never deploy"]


def test_each_item_of_a_list_is_a_lock_of_its_own():
    assert locks("Don't edit or delete a.py or b.py.") == [
        "do not edit a.py",
        "do not delete a.py",
        "do not edit b.py",
        "do not delete b.py",
    ]


@given(st.lists(st.sampled_from(" ".join(MESSAGES).split()) | st.text(max_size=3), max_size=15))
def test_a_prohibition_before_any_text_is_still_taken(words):
    assert locks("Never push to main.\n\n" + " ".join(words))[0] == "Never push to main"


def test_the_targets_are_met_on_the_shared_data(data):
    from benchmarks.figures.locks import accuracy

    for figure in accuracy(data):
        assert (figure.at_least or 0) <= figure.value <= (figure.at_most or 1), figure.name
