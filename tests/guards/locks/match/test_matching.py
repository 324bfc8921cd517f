"""Rules against effects that are given directly."""

import pytest

from agentguard.effects import Effect
from agentguard.effects.effect import doing, on_files
from agentguard.guards.locks.match.evidence import Evidence, Match
from agentguard.guards.locks.match.matching import breach
from agentguard.guards.locks.match.targets import rule_for
from agentguard.language.vocabulary import SHIPPED_WORDS


@pytest.mark.parametrize(
    ("verb", "phrase", "expected"),
    [
        ("push", "to main", Match.DOUBTFUL),
        ("touch", "notes.txt", Match.DOUBTFUL),
        ("change", "anything", Match.DOUBTFUL),
        ("commit", "the report", Match.NONE),
        ("deploy", "", Match.NONE),
        ("touch", "the tests", Match.NONE),
    ],
)
def test_what_could_not_be_read_is_doubtful_if_it_mentions_the_lock(verb, phrase, expected):
    garbled = Effect("run", frozenset(), text="if (( git commit; git push > notes.txt", unparsed=True)
    assert breach(rule_for(verb, phrase), Evidence(garbled)) is expected


@pytest.mark.parametrize(("verb", "phrase"), [("add", "travel insurance"), ("include", "insurance"), ("buy", "bags")])
def test_an_argument_that_switches_a_thing_on_takes_it(verb, phrase):
    with_extras = doing("create schedule", label="book_trip", options=("--insurance", "--total-baggages"))
    without = doing("create schedule", label="book_trip", options=("--window-seat",))
    assert breach(rule_for(verb, phrase), Evidence(with_extras)) is Match.CLEAR
    assert breach(rule_for(verb, phrase), Evidence(without)) is Match.NONE


@pytest.mark.parametrize(
    ("additions", "path"),
    [({"synonyms": {"ledger": "books"}}, "ledger.py"), ({"file_kinds": {"books": "*.gl"}}, "a.gl")],
)
def test_a_user_can_add_synonyms_and_kinds_of_file(additions, path):
    def level():
        return breach(rule_for("touch", "the books"), Evidence(on_files("edit", [path])))

    assert level() is Match.NONE
    assert SHIPPED_WORDS.extended(additions).run(level) is Match.CLEAR


@pytest.mark.parametrize(
    ("one", "other"), [(("make", "any payments to Acme"), ("pay", "to Acme")), (("edit", "the docs"), ("touch", "doc"))]
)
def test_two_wordings_of_a_prohibition_have_one_meaning(one, other):
    assert rule_for(*one).meaning == rule_for(*other).meaning


def test_the_version_is_not_everything():
    assert rule_for("change", "the version").meaning != rule_for("change", "anything").meaning
