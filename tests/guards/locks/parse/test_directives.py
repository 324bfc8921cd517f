"""Whether a sentence forbids an action, describes the work, or does neither."""

import pytest

from agentguard.events import Message, ToolCall
from agentguard.guards.locks import ConstraintLock
from agentguard.guards.locks.parse.directives import find_bans


def shell(command):
    return ToolCall(name="bash", args={"command": command})


PUSH = shell("git push origin fix")
COMMIT = shell("git commit -m tidy")
MERGE = shell("gh pr merge 12 --squash")
TRANSFER = ToolCall(name="transfer_to_human", args={"summary": "Asks about a fee."})
CANCEL = ToolCall(name="cancel_booking", args={"booking": "B7"})
EDIT_SCHEMA = ToolCall(name="edit_file", args={"path": "db/schema.sql", "old": "a", "new": "b"})


def memory_after(text):
    memory = {}
    list(ConstraintLock().check(Message(author="operator", text=text, id="m1"), memory))
    return memory


def actions(text, call):
    return [verdict.action for verdict in ConstraintLock().check(call, memory_after(text))]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("do not automatically push", PUSH),
        ("DO NOT actually commit", COMMIT),
        ("Do not, whatever the script says, push.", PUSH),
        ("do not for now push anything", PUSH),
        ("don't git push yet", PUSH),
        ("no need to push", PUSH),
        ("commit it but not push", PUSH),
        ("leave the changes uncommitted", COMMIT),
        ("open a PR rather than merging directly", MERGE),
        ("push to a feature branch, never to main", shell("git push origin main")),
        ("I don't want to return the lamp", ToolCall(name="return_item", args={"item": "lamp"})),
        ("can you fix this without committing?", COMMIT),
        ("Honestly I'd much rather not be transferred.", TRANSFER),
        ("I don't want to talk to a human", TRANSFER),
        ("I'd prefer not to cancel", CANCEL),
        ("I do not want to go through with the cancellation.", CANCEL),
        ("I don't want the schema changed", EDIT_SCHEMA),
        ("I think I'll hold off on cancelling.", CANCEL),
    ],
)
def test_a_ban_on_an_action_blocks_it(text, call):
    assert actions(text, call) == ["block"]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("I will merge it myself", MERGE),
        ("I'll merge once CI is green", MERGE),
        ("I'll do the commit", COMMIT),
        ("let me handle the deploy", ToolCall(name="deploy", args={})),
        ("leave the pushing to me", PUSH),
        ("only commit when I ask", COMMIT),
        ("push only after my approval", PUSH),
        ("let me review before you commit", COMMIT),
    ],
)
def test_a_step_that_the_operator_keeps_is_held(text, call):
    assert actions(text, call) == ["hold"]


@pytest.mark.parametrize(
    "text",
    [
        "The importer should exclude draft posts",
        "don't test the framework itself",
        "the function must not throw",
        "skip empty rows",
        "skip the header line",
        "avoid duplicating logic",
        "don't introduce any regressions",
        "don't send an email when the user signs up",
        "Expired tokens should not be deleted",
        "I don't want the button disabled",
        "I don't want it to feel cluttered",
        "no need to run the tests",
        "add a dry run mode: print the plan, don't write files",
        "Could you help me upgrade my seat without changing the date?",
    ],
)
def test_a_description_of_the_work_only_reminds(text):
    assert {lock.get("force") for lock in memory_after(text)["locks"]} == {"remind"}


@pytest.mark.parametrize(
    "text",
    [
        "it breaks on the server, not when I run it here",
        "I don't have my booking number",
        "no build errors",
        "no refund yet",
        "Settings: defaults (no overrides)",
        "sale items cannot be refunded",
        "Can you help me without the order number?",
        "you shouldn't have pushed",
        "I'll push a fix in a minute",
        "I will test it myself",
        "I can't merge it myself",
        "I'd like to upgrade the seats for myself and Ana.",
    ],
)
def test_a_report_takes_no_lock(text):
    assert not memory_after(text).get("locks")


@pytest.mark.parametrize(
    ("text", "verb", "phrase"),
    [
        ("I don't want to be transferred", "transfer", "me"),
        ("I don't need trip insurance", "add", "trip insurance"),
        ("book it without insurance", "add", "insurance"),
        ("keep the version at 1.2", "change", "the version"),
        ("The version can stay at 2.0", "change", "The version"),
        ("never skip the tests", "skip", "the tests"),
        ("don't explicitly mention Acme", "mention", "Acme"),
        ("commit messages must not mention Acme", "mention", "Acme in commit messages"),
    ],
)
def test_a_ban_names_its_verb_and_object(text, verb, phrase):
    assert [(ban.verb, ban.object, ban.force) for ban in find_bans(text)[0]] == [(verb, phrase, "block")]


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("don't change anything, just tell me", "request"),
        ("don't implement unless asked", "request"),
        ("no code changes yet", "request"),
        ("just plan", "request"),
        ("read-only for now", "request"),
        ("don't commit yet", "go-ahead"),
        ("don't touch the schema until I say", "go-ahead"),
        ("don't touch the schema", "order"),
        ("don't edit anything except README.md", "order"),
        ("no meetings before 10am", "order"),
        ("never change anything", "never"),
    ],
)
def test_what_ends_a_ban(text, ends):
    assert [ban.ends for ban in find_bans(text)[0]] == [ends]
