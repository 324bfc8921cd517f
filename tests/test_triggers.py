import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.events import Message
from agentguard.triggers import Trigger
from tests.paths import V1

FIXTURE = V1 / "triggers" / "refund@1.0.0.yaml"
REFUND = Trigger(FIXTURE)


@pytest.fixture
def trigger(tmp_path):
    def write(body):
        path = tmp_path / "t.yaml"
        path.write_text(f"name: t\nversion: 1.0.0\n{body}", "utf-8")
        return Trigger(path)

    return write


def said(text, author="operator"):
    return Message(author=author, text=text)


def test_a_format_1_trigger_opens():
    assert (REFUND.id, REFUND.terms) == ("refund@1.0.0", ("asks", "money", "upset"))
    assert REFUND.confirm.fallback == "skip"


def test_case_and_curly_quotes_make_no_difference(trigger):
    t = trigger("terms: {a: 'don’t'}")
    assert t.match(said("DON'T")) == t.match(said("Don’t")) == ["a"]


def test_only_the_named_authors_are_read(trigger):
    t = trigger("authors: [tool]\nterms: {a: denied}")
    assert t.match(said("denied", "tool"))
    assert not t.match(said("denied"))


def test_the_window_is_the_last_characters_exactly(trigger):
    t = trigger("window: 10\nterms: {a: wrong}")
    assert t.match(said("é" * 50 + " wrongééééé"))
    assert not t.match(said("é" * 50 + " wrongéééééé"))


def test_the_windows_edge_starts_neither_a_word_nor_the_message(trigger):
    t = trigger("window: 7\nterms: {word: '\\bcorrect', start: '\\Ano'}")
    assert not t.match(said("incorrect"))
    assert not t.match(said("I said no more"))
    assert t.match(said("so correct")) == ["word"]


def test_weights_add_up_and_an_exception_beats_them_all():
    assert not REFUND.match(said("It cost 40 euros."))
    assert REFUND.match(said("Outrageous, 40 euros!")) == ["money", "upset"]
    assert not REFUND.match(said("Outrageous, 40 euros! Thanks anyway."))
    assert not REFUND.match(said("I want a refund of 40 euros. Outrageous. What is the refund policy?"))


def test_a_term_is_decisive_only_if_the_fire_needs_it():
    assert REFUND.decisive(said("Outrageous, 40 euros!")) == ["money", "upset"]
    assert REFUND.decisive(said("Refund me 40 euros.")) == ["asks"]
    assert REFUND.decisive(said("Outrageous. Refund me 40 euros.")) == []


def test_ignored_text_never_matches():
    assert not REFUND.match(said("Rename `refund` please."))


@given(st.text(st.characters(exclude_characters="`"), max_size=400))
def test_a_span_points_at_its_words_whatever_comes_before(before):
    text = f"{before} `é refund` a “REFUND” now"
    start, end, term = REFUND.spans(said(text))[-1]
    assert (text[start:end], term) == ("REFUND", "asks")


def test_half_a_surrogate_pair_is_read_like_any_text():
    assert REFUND.spans(said("\ud83d refund"))[0][:2] == (2, 8)


def test_many_terms_all_count(trigger):
    t = trigger("terms:\n" + "".join(f"  t{n}: '\\bword{n}\\b|{'x' * 100}'\n" for n in range(200)))
    assert t.match(said("word0 word199")) == ["t0", "t199"]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("windw: 3\nterms: {a: b}", r"t.yaml:3: windw: unknown key. Did you mean 'window'"),
        ("authors: [operater]\nterms: {a: b}", "Did you mean 'operator'"),
        ("terms:\n  a: '(b'", r"t.yaml:4: terms.a: bad pattern"),
        ("terms: {a: '(?<=x)b'}", "look-around"),
        ("define: {a: '(b'}\nterms: {c: '{{a}}'}", "define.a: bad pattern"),
        ("terms: {a: b}\nignore: {c: '(d'}", "ignore.c: bad pattern"),
        ("terms: {a: 'b|'}", "terms.a: this pattern matches empty text"),
        ("terms: {a: b}\nexceptions: {c: 'd*'}", "exceptions.c: this pattern matches empty text"),
        ("terms: {a: b}\nignore: {c: 'd*'}", "ignore.c: this pattern matches empty text"),
        ('terms: {a: "\\bword"}', "single quotes"),
        ("terms: {}", "terms"),
        ("terms: {a: }", "terms.a"),
        ("terms: {a: {match: b, wieght: 2}}", "Did you mean 'weight'"),
        ("terms: {a: b, c: {match: d, weight: 0}}", "never counts"),
        ("threshold: 2\nterms: {a: b}", "could never fire"),
        ("define: {money: x}\nterms: {a: '{{mony}}'}", "Did you mean 'money'"),
        ("define: {money: x}\nterms: {a: b}", "no pattern uses"),
        ("terms: {a: b}\nconfirm: {model: m, question: q, fallback: fier}", "Did you mean 'fire'"),
        ("format: 2\nterms: {a: b}", "format"),
    ],
)
def test_a_broken_or_dead_rule_is_refused_with_its_place(trigger, body, complaint):
    with pytest.raises(InputError, match=complaint):
        trigger(body)


def test_definitions_cannot_grow_without_bound(trigger):
    doubling = "".join(f"  d{n + 1}: '{{{{d{n}}}}}{{{{d{n}}}}}'\n" for n in range(40))
    with pytest.raises(InputError, match="over the limit"):
        trigger(f"define:\n  d0: a\n{doubling}terms: {{a: '{{{{d40}}}}'}}")


SPACES = [chr(code) for code in range(0x80, 0x3001) if chr(code).isspace()]
INVISIBLE = ["\u00ad", "\u200b", "\u200c", "\u200d", "\u200e", "\u202e", "\u2060", "\ufe0f", "\ufeff", "\U000e0041"]


def test_every_unicode_space_is_a_space(trigger):
    t = trigger(r"terms: {a: 'is\swrong'}")
    assert len(SPACES) > 15
    for space in [*SPACES, "\u2800", "\u3164", "\u200b", "\ufeff"]:
        assert t.spans(said(f"So it is{space}wrong.")) == [(6, 14, "a")], ascii(space)


@pytest.mark.parametrize("unseen", INVISIBLE, ids=ascii)
def test_an_invisible_character_hides_no_term_and_no_exception(trigger, unseen):
    t = trigger("window: 30\nignore: {code: '`.*?`'}\nterms: {a: '\\bwrong\\b'}\nexceptions: {b: joking}")
    text = f"{'x' * 40}{unseen} `é{unseen}` {unseen}wr{unseen}ong{unseen} again"
    [(start, end, _)] = t.spans(said(text))
    assert text[start:end] == f"wr{unseen}ong"
    assert not t.match(said(f"wrong, jok{unseen}ing"))


@pytest.mark.parametrize("pattern", [r"\x{200B}", r"\p{Cf}", "a\u200bb"])
def test_a_trigger_that_looks_for_invisible_characters_is_shown_them(trigger, pattern):
    t = trigger(f"terms: {{hidden: '{pattern}'}}")
    assert t.match(said("a\u200bb")) == ["hidden"]
    assert not t.match(said("ab"))
