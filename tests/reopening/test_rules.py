import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.reopening import Claim, Record, from_prose, to_prose
from tests.paths import V1

ROW = {"premises": {"p": "supported"}, "grounds": [["p"]], "coverage": "partial"}


@st.composite
def records(draw):
    text = st.text(max_size=8) | st.sampled_from(["and", "p and q", "is", "JSON", 'a "b".'])
    premises = draw(st.dictionaries(text, st.sampled_from(["supported", "withdrawn", "refuted"]), min_size=1))
    grounds = st.lists(st.lists(st.sampled_from(list(premises)), max_size=3), max_size=3)
    return Record(
        candidate=draw(text),
        premises=premises,
        grounds=draw(grounds),
        coverage=draw(st.sampled_from(["partial", "complete_within_declared_scope"])),
        claim=draw(st.none() | st.builds(Claim, name=text, support=grounds)),
        requirements=draw(st.dictionaries(text, text | st.integers(), max_size=2)),
    )


@given(records())
def test_prose_loses_nothing(record):
    assert from_prose(to_prose(record)) == record


def test_every_row_of_the_truth_table_matches(cli, data):
    path = data / "reopening" / "truth-table.jsonl"
    expected = [json.loads(line)["expected"] for line in path.read_text().splitlines()]
    assert len(expected) == 1080 and cli("reopening", "assess", path, "--json").json == expected


def test_records_in_format_1_are_assessed(cli):
    results = cli("reopening", "assess", V1 / "reopening/records.jsonl", "--json")
    assert [(each["disposition"], each.get("claim_disposition")) for each in results.json] == [
        ("excluded_under_recorded_grounds", "review"),
        ("reconsider", None),
        ("insufficient_record", None),
        ("excluded_under_recorded_grounds", None),
    ]
    assert results.json[0]["unchanged_requirements"] == {"region": "EU only"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps(ROW | {"grounds": [["x"]]}), "'x' is not declared"),
        (json.dumps(ROW | {"claim": {"support": [["x"]]}}), "'x' is not declared"),
        (json.dumps(ROW | {"coverage": "complete"}), "coverage"),
        (json.dumps(ROW | {"format": 2}), "format"),
        ("{broken", "not valid JSON"),
    ],
)
def test_a_bad_record_is_named_by_its_line(cli, tmp_path, line, cause):
    (tmp_path / "records.jsonl").write_text(f"{json.dumps(ROW)}\n\n{line}\n")
    result = cli("reopening", "assess", "records.jsonl", "--json")
    assert (result.code, result.out) == (2, "")
    assert "records.jsonl:3" in result.err and cause in result.err


def test_an_update_cannot_invent_a_premise():
    with pytest.raises(InputError, match="'q' is not declared"):
        Record(**ROW).updated({"q": "withdrawn"})


def test_the_operator_records_updates_and_forgets_from_the_command_line(cli, chat):
    def blocked():
        chat.say("Go on.")
        return chat.call("bash", command="pip install redis").blocked

    chat.switch("reopening", "on")
    cli("reopening", "exclude", "test", "use redis", "--ground", "cost", "--ground", "old,slow", "--complete")
    assert blocked()
    assert cli("reopening", "update", "test", "cots", "withdrawn").code == 2
    assert cli("reopening", "records", "tset").code == 2
    cli("reopening", "update", "test", "cost", "withdrawn")
    assert blocked()
    cli("reopening", "update", "test", "old", "refuted")
    assert cli("reopening", "records", "test", "--json").json[0]["assessment"]["disposition"] == "reconsider"
    assert "may be reconsidered" in chat.say("And now?").prompt and not blocked()
    cli("reopening", "update", "test", "cost", "supported")
    assert blocked()
    assert cli("reopening", "forget", "test", "use redis", "--json").json == []
    assert not blocked()


def test_people_are_told_each_conclusion_in_plain_words(cli, tmp_path):
    states = [("supported", "partial"), ("withdrawn", "complete_within_declared_scope"), ("withdrawn", "partial")]
    records = [{"premises": {"p": state}, "grounds": [["p"]], "coverage": coverage} for state, coverage in states]
    (tmp_path / "records.jsonl").write_text("\n".join(map(json.dumps, records)))
    _, ruled_out, reopened, unknown, _ = cli("reopening", "assess", "records.jsonl").out.splitlines()
    assert "still ruled out" in ruled_out and "may be reconsidered" in reopened and "too little recorded" in unknown
