import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.replay.labels.spreadsheet import import_csv, to_csv
from agentguard.replay.labels.store import CHOICES, Label, Labels, make_key
from tests.paths import V1

FIXTURES = V1 / "replay"
awkward = st.text("=+-@'\" \t\n,;#%23aé\x1b", max_size=8)


def load(folder, text):
    (folder / "in.csv").write_text(text)
    store = Labels(folder / "labels.jsonl")
    return import_csv(folder / "in.csv", store, list(CHOICES), by="bo", at="now"), store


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


def test_a_first_format_sheet_imports_as_the_first_format_labels(tmp_path):
    assert load(tmp_path, (FIXTURES / "labels.csv").read_text())[1] == Labels(FIXTURES / "labels.jsonl")
