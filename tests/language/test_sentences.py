import pytest

from agentguard.language.sentences import split_sentences


def test_each_sentence_keeps_its_punctuation():
    assert split_sentences("It failed. Why? See v1.2!") == ["It failed.", "Why?", "See v1.2!"]


@pytest.mark.parametrize("line", ["Skip caches, e.g. Redis.", "Never email Dr. Okafor.", "Ask Mrs. Lind, i.e. her."])
def test_an_abbreviation_ends_no_sentence(line):
    assert split_sentences(line) == [line]


def test_a_semicolon_ends_a_sentence_only_if_asked():
    assert split_sentences("Test it; never push.") == ["Test it; never push."]
    assert split_sentences("Test it; never push.", endings=".;") == ["Test it;", "never push."]


def test_a_lone_dot_can_be_a_word():
    assert split_sentences("git add . and commit") == ["git add .", "and commit"]
    assert split_sentences("git add . and commit", lone_dot_is_word=True) == ["git add . and commit"]
