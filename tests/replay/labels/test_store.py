import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.replay.labels.store import Label, Labels, make_key, split_key
from tests.paths import V1

FIXTURES = V1 / "replay"
awkward = st.text("=+-@'\" \t\n,;#%23aé\x1b", max_size=8)


@given(awkward, awkward, st.none() | awkward)
def test_a_key_gives_its_parts_back(session, message, call):
    assert split_key(make_key(session, message, call)) == (session, message, call)


def test_two_people_labelling_at_once_lose_nothing(tmp_path):
    first, second = (Labels(tmp_path / "labels.jsonl") for _ in range(2))
    first.add([Label(key="s#1", label="unclear")])
    second.add([Label(key="s#2", label="unclear")])
    assert list(Labels(first.path)) == ["s#1", "s#2"]


def test_first_format_labels_still_open_and_the_last_line_counts():
    store = Labels(FIXTURES / "labels.jsonl")
    assert [(each.session, each.label) for each in store.values()] == [
        ("s1", "real_correction"),
        ("s#1", "not_a_challenge"),
    ]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "labels.jsonl").write_text('{"v": 2}')
    with pytest.raises(InputError, match=r"labels\.jsonl:1: v: format 2 needs a newer agentguard"):
        Labels(tmp_path / "labels.jsonl")
