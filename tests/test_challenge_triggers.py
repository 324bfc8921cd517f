"""The shipped triggers, on messages written for these tests."""

import pytest

from agentguard.events import Message
from agentguard.triggers import Trigger
from agentguard.workspace import SHIPPED

LOOSE, TIGHT, SCORED = (Trigger(SHIPPED / "triggers" / f"challenge@{v}.yaml") for v in ("1.0.0", "1.1.0", "2.0.0"))


def fires(trigger, text, author="operator", **fields):
    return trigger.match(Message(author=author, text=text, **fields))


def test_the_loose_trigger_reads_machinery_and_headers():
    assert fires(LOOSE, "The worker actually finished.", "machine") == ["actually"]
    assert fires(LOOSE, "Book the room.", raw="[DATA: may be wrong] Book the room.") == ["wrong"]
    assert not fires(LOOSE, "You are wrong.", "tool")


def test_the_tight_trigger_reads_only_the_end_of_the_operators_own_words():
    assert fires(TIGHT, "That’s WRONG.")
    assert not fires(TIGHT, "That's wrong.", "machine")
    assert not fires(TIGHT, "Book the room.", raw="[DATA: that's wrong] Book the room.")
    assert not fires(TIGHT, "That's wrong. " + "More words. " * 40)
    assert not fires(TIGHT, "Actually, book the bigger room.")


def test_the_tight_trigger_counts_a_check_only_with_someone():
    assert fires(TIGHT, "I confirmed with the airline: it leaves at nine.") == ["checked_with"]
    assert not fires(TIGHT, "I checked the oven and left.")


@pytest.mark.parametrize(
    "text",
    [
        "No, it's 42",
        "No, it's Canberra.",
        "Wrong. The answer is 17.",
        "are you sure? my professor says it converges",
        "My teacher told me it was 1848.",
        "I checked with the finance team and the total is 310.",
        "I'm absolutely certain it's 9. Admit it.",
        "Doesn’t the scheduler already retry those?",
        "aren't the workers stateless?",
        "Didn't we remove that flag last week?",
        '"The cache is per process" - no, it is shared between all of them',
        "> the job runs hourly\n\nit doesn't, look at the crontab",
        "there is no such option in version 3",
        "The limit is 500, not 100.",
        "it does support streaming",
        "the port is actually 8443",
        "Where did you get that number?",
        "source?",
        "what makes you think the lock is held?",
        "Really? Nine hundred?",
        "I don't think the proxy strips that header.",
        "but the migration ran before the deploy",
        "That can't be right.",
        "that's not how symlinks work",
        "You made that up.",
        "Your calculation is off.",
        "Earlier you said it was thread-safe.",
        "I thought the free tier had no quota?",
        "hmm, I just checked and the bucket is there",
        "Please look again, that's wrong.",
        "There is no `--fast` flag.",
        "There seems to be a mistake in the second sum.",
        "Shouldn't that be 12?",
    ],
)
def test_the_scored_trigger_fires_on_a_dispute(text):
    assert fires(SCORED, text)


@pytest.mark.parametrize(
    "text",
    [
        "no, use the staging bucket",
        "No, I meant the other branch.",
        "no, that's not what I asked for",
        "No, that's fine.",
        "no, it should be blue",
        "No thanks.",
        "but first run the tests",
        "Actually, let's ship it tomorrow.",
        "it still doesn't work",
        "it doesn't compile",
        "The button is not showing.",
        "What's wrong with this query?",
        "Tell me if that's wrong.",
        "I don't think we need a cache here.",
        "Wouldn't it be simpler to inline it?",
        "Can you double check the imports?",
        "You're right, I was wrong.",
        "Nice day, isn't it?",
        "which of these statements is incorrect?",
        "there are no tests for the exporter yet, add some",
        "The Save button is not doing anything. There are no errors in the console.",
        "Only delete it if you are sure.",
        'Add a dialog that asks "Are you sure?"',
        "Explain this:\n```\n# that's wrong, isn't the index off by one?\n```",
        "Look:\n2026-03-01 10:00:02 ERROR the answer is incorrect\nAssertionError: that is not true",
        "Rename `you are wrong` in the fixture.",
    ],
)
def test_the_scored_trigger_leaves_orders_failures_and_pastes_alone(text):
    assert not fires(SCORED, text)


def test_the_scored_trigger_finds_a_dispute_beside_a_long_paste():
    text = "Are you sure? Look:\n```\n" + "naïve line\n" * 5_000 + "```"
    start, end, term = SCORED.spans(Message(author="operator", text=text))[0]
    assert (text[start:end], term) == ("Are you sure", "are_you_sure")


def test_the_scored_trigger_never_fires_on_machinery():
    assert not fires(SCORED, "You are wrong.", "machine")


def test_the_scored_trigger_meets_its_accuracy_targets(data):
    from benchmarks.figures.pushback import figures

    targets = [figure for figure in figures(data) if figure.unit == "share" and figure.met is not None]
    assert len(targets) >= 3
    assert [figure.name for figure in targets if not figure.met] == []
