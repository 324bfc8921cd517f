import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.ledger.edits import MAX_LINES, one_edit, substitute
from agentguard.ledger.refusal import Refused

TEXT = b"one\ntwo\n\nthree\nfour\n"


@pytest.mark.parametrize(
    ("after", "operation"),
    [
        (b"one\nnew\ntwo\n\nthree\nfour\n", "addition"),
        (b"one\nfour\n", "deletion"),
        (b"one\n2\n\n3\nfour\n", "replacement"),
        (b"\xef\xbb\xbfone\r\n2\r\n\r\nthree\r\nfour", "replacement"),
    ],
)
def test_one_run_of_lines_is_one_edit(after, operation):
    assert one_edit(TEXT, after, "f").operation == operation


@pytest.mark.parametrize(
    "after", [b"1\ntwo\n\nthree\n4\n", b"two\n\nthree\nfour\none\n", TEXT + b"more\n" * (MAX_LINES + 1)]
)
def test_two_places_a_move_or_a_rewrite_is_refused(after):
    with pytest.raises(Refused):
        one_edit(TEXT, after, "f")


def test_a_cards_version_may_change_with_the_edit_but_is_no_edit_itself():
    before = b"version: 1\nkind: x\nbody\n"
    assert one_edit(before, b"version: 2\nkind: x\nnew\n", "f", ignore_line="version:").added == ["new"]
    with pytest.raises(InputError, match="changes nothing"):
        one_edit(before, b"version: 2\nkind: x\nbody\n", "f", ignore_line="version:")


@pytest.mark.parametrize(
    ("old", "new", "after"),
    [
        ("b c", "", b"a\r\nd"),
        ("c", "", b"a\r\n  b \r\nd"),
        ("c\nd", "x", b"a\r\n  b x"),
        ("", "e", b"a\r\n  b c\r\nd\r\ne\r\n"),
    ],
)
def test_a_substitution_keeps_every_other_byte(old, new, after):
    assert substitute(b"a\r\n  b c\r\nd", old, new, "f") == after


def test_text_to_replace_must_occur_once():
    with pytest.raises(InputError, match="occurs 3 times"):
        substitute(TEXT, "o", "0", "f")


@given(
    st.lists(st.sampled_from("abc")),
    st.integers(0, 9),
    st.integers(0, 3),
    st.lists(st.sampled_from("xy"), min_size=1, max_size=5),
)
def test_the_recorded_edit_rebuilds_the_candidate(old, at, cut, added):
    new = [*old[:at], *added, *old[at + cut :]]
    edit = one_edit("\n".join(old).encode(), "\n".join(new).encode(), "f")
    assert [*old[: edit.line - 1], *edit.added, *old[edit.line - 1 + len(edit.removed) :]] == new
