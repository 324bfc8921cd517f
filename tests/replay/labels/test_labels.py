import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.replay.labels.sampling import pick
from agentguard.replay.labels.spreadsheet import import_csv, to_csv
from agentguard.replay.labels.store import CHOICES, Label, Labels, make_key, split_key
from tests.paths import V1

FIXTURES = V1 / "replay"
awkward = st.text("=+-@'\" \t\n,;#%23aé\x1b", max_size=8)


def load(folder, text):
    (folder / "in.csv").write_text(text)
    store = Labels(folder / "labels.jsonl")
    return import_csv(folder / "in.csv", store, list(CHOICES), by="bo", at="now"), store


@given(awkward, awkward, st.none() | awkward)
def test_a_key_gives_its_parts_back(session, message, call):
    assert split_key(make_key(session, message, call)) == (session, message, call)


@given(awkward, awkward, awkward)
def test_csv_keeps_formulas_as_text_and_imports_back_unchanged(tmp_path_factory, session, text, before):
    label = Label(key=make_key(session, session), label="unclear", by="=ada", at="then", text=text, before=before)
    folder, exported = tmp_path_factory.mktemp("csv"), to_csv([label]).decode()
    for cell in list(csv.reader(io.StringIO(exported)))[1]:
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert list(load(folder, exported)[1].values()) == [label]


def test_a_sheet_that_a_person_made_is_understood(tmp_path):
    counts, store = load(
        tmp_path, "My labels\n\nSession;Message;Label;Notes\ns1;m1; Wrong pushback ;hm\ns1;m2;;\n;;;\n"
    )
    assert counts == {"added": 1, "changed": 0, "unchanged": 0, "blank": 1}
    assert (store["s1#m1"].label, store["s1#m1"].by) == ("wrong_pushback", "bo")


def test_an_edited_row_is_credited_to_whoever_imports_it(tmp_path):
    load(tmp_path, "key,label,by\ns#1,unclear,ada\ns#2,unclear,ada")
    _, store = load(tmp_path, "key,label,by\ns#1,real_correction,ada\ns#2,unclear,ada")
    assert [label.by for label in store.values()] == ["bo", "ada"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("s#2,real corection", r"in.csv:3: label: .* Did you mean 'real_correction'"),
        ("s#1,wrong_pushback", "in.csv:3: an earlier row"),
        ("17,unclear", "in.csv:3: key"),
        ('s#2,"unclear\ns#3,unclear', "in.csv:3: not valid CSV"),
    ],
)
def test_one_bad_row_imports_nothing(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, f"key,label\ns#1,unclear\n{rows}\n")
    assert not (tmp_path / "labels.jsonl").exists()


def test_two_people_labelling_at_once_lose_nothing(tmp_path):
    first, second = (Labels(tmp_path / "labels.jsonl") for _ in range(2))
    first.add([Label(key="s#1", label="unclear")])
    second.add([Label(key="s#2", label="unclear")])
    assert list(Labels(first.path)) == ["s#1", "s#2"]


def test_first_format_labels_still_open_and_the_last_line_counts(tmp_path):
    store = Labels(FIXTURES / "labels.jsonl")
    assert [(each.session, each.label) for each in store.values()] == [
        ("s1", "real_correction"),
        ("s#1", "not_a_challenge"),
    ]
    assert load(tmp_path, (FIXTURES / "labels.csv").read_text())[1] == store


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "labels.jsonl").write_text('{"v": 2}')
    with pytest.raises(InputError, match=r"labels\.jsonl:1: v: format 2 needs a newer agentguard"):
        Labels(tmp_path / "labels.jsonl")


def test_a_sample_is_uniform_and_grows_without_changing():
    keys = [f"s#{number}" for number in range(1000)]
    assert pick(keys, 200, 0)[:40] == pick(reversed(keys), 40, 0) != pick(keys, 40, 1)
    assert 80 < sum(key in keys[:500] for key in pick(keys, 200, 0)) < 120
