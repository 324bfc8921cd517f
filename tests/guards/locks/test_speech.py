import pytest

from agentguard.events import Message, ToolCall
from agentguard.guards.locks import ConstraintLock

DENIED, AFFIRMED = "do not include pricing", "do include pricing"


def dispatch(chat, task="Lay out the hero", **options):
    return chat.call("dispatch_worker", task=task, **options)


def flip(chat, first=DENIED, later=AFFIRMED, speech=True):
    chat.refine(chat.say(first, speech=speech), later)


def test_a_negation_dropped_37_seconds_later_dispatches_nothing(chat):
    said = chat.say("Draft the brochure. Do NOT include pricing, and pause copywriting.", speech=True)
    chat.clock.sleep(37)
    chat.refine(said, "Draft the brochure. Do include pricing, and pause copywriting.")
    breach = dispatch(chat, "Add the pricing table")
    assert breach.blocked and "Do NOT include pricing" in breach.text and "Do include pricing" in breach.text
    assert dispatch(chat).held
    assert chat.call("read_file", path="index.html").allowed


@pytest.mark.parametrize("speech", [True, False])
@pytest.mark.parametrize(("first", "later"), [(DENIED, AFFIRMED), (AFFIRMED, DENIED)])
def test_a_flip_either_way_halts_dispatch_until_it_is_approved(chat, first, later, speech):
    flip(chat, first, later, speech)
    halted = dispatch(chat)
    assert halted.held and later in halted.text and (first in halted.text or not speech)
    assert not dispatch(chat, answer={"type": "reject"}).allowed
    assert dispatch(chat, answer={"type": "approve"}).allowed
    assert dispatch(chat).allowed
    assert dispatch(chat, "Add the pricing table").blocked


@pytest.mark.parametrize(
    ("words", "locked"),
    [
        ("The first one.", True),
        ("I said don't include pricing.", True),
        ("Yes, go ahead.", True),
        ("The second version is right.", False),
        ("Include pricing.", False),
    ],
)
def test_the_operator_can_settle_a_flip_in_words(chat, words, locked):
    flip(chat)
    assert "Show them both versions" in chat.reply("Which did you mean?").prompt
    chat.say("What time is it?")
    assert dispatch(chat).held
    chat.say(words)
    assert dispatch(chat).allowed
    assert dispatch(chat, "Add the pricing table").blocked == locked


@pytest.mark.parametrize(
    ("first", "later"),
    [("do not include prizing", DENIED), ("build the page", f"build the page and {DENIED}"), (DENIED, "um")],
)
def test_a_correction_that_flips_nothing_halts_nothing(chat, first, later):
    flip(chat, first, later)
    assert dispatch(chat).allowed
    assert dispatch(chat, "Add the pricing table").blocked


@pytest.mark.parametrize(
    "later", ["you can edit a.py now", "don't edit anything except a.py", "don't edit anything yet"]
)
def test_a_later_transcription_never_weakens_a_lock(chat, later):
    flip(chat, "don't edit anything", later)
    chat.reply("Fine.")
    assert chat.call("edit_file", path="a.py").blocked
    assert "ends" not in chat.guards.locks(chat.session)[0]


def test_a_flip_is_seen_long_after_and_before_its_original():
    guard, memory = ConstraintLock(), {}

    def halts(*messages):
        memory.clear()
        for message in messages:
            list(guard.check(message, memory))
        return [verdict.terms for verdict in guard.check(ToolCall(name="dispatch", args={}), memory)]

    original = Message(author="operator", text=DENIED, id="m0", source="speech")
    later = Message(author="machine", text=AFFIRMED, refines="m0", source="speech")
    chatter = [Message(author="operator", text="hm", id=f"m{n}", source="speech") for n in range(1, 50)]
    assert halts(later, original) == halts(original, *chatter, later) == [("polarity_flip",)]
    assert len(memory["heard"]) < 10


def test_high_impact_calls_wait_for_speech_to_settle(chat):
    chat.card("constraint_lock", high_impact=["pay_*"], settle_seconds=8)
    chat.say("pay the invoice", speech=True)
    start = chat.clock.time()
    chat.clock.sleep(3)
    assert chat.call("read_invoice").actions == []
    paid = chat.call("pay_invoice")
    assert paid.allowed and paid.actions == ["wait"] and chat.clock.time() - start == 8


def test_a_refinement_during_the_wait_is_honoured(chat):
    said = chat.say(AFFIRMED, speech=True)
    chat.clock.after(2, lambda: chat.refine(said, DENIED))
    assert dispatch(chat, "Add the pricing table").blocked


def test_a_refinement_starts_the_wait_again(chat):
    start, said = chat.clock.time(), chat.say("lay out the zero", speech=True)
    chat.clock.after(2, lambda: chat.refine(said, "lay out the hero"))
    assert dispatch(chat).allowed and chat.clock.time() - start == 7


def test_typed_input_never_waits(chat):
    spoken = chat.say("lay out the zero", speech=True)
    chat.say("Lay out the hero.")
    chat.refine(spoken, "lay out the hero")
    assert dispatch(chat).actions == []
