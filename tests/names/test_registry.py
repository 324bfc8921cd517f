import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.names import Registry
from agentguard.names.files import read_entries
from agentguard.names.spelling import spelt
from benchmarks.figures.grounding import figures

NAMES = ("beacon", "nightowl", "worker-2", "worker-13", "db-01", "rack-121", "c", "c++", "v1.5", "someone", "node-1-1")
REGISTRY = Registry(dict.fromkeys(NAMES, ()) | {"falcon": ["the fast one"]})


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" BEACON.", "beacon"),
        ("Night Owl", "nightowl"),
        ("Worker_Two", "worker-2"),
        ("worker2", "worker-2"),
        ("WorkerTwo", "worker-2"),
        ("worker #2", "worker-2"),
        ("worker–thirteen", "worker-13"),
        ("DB oh one", "db-01"),
        ("d b 1", "db-01"),
        ("rack one hundred and twenty-one", "rack-121"),
        ("some one", "someone"),
        ("node one one", "node-1-1"),
        ("The Fast One", "falcon"),
        ("C++", "c++"),
    ],
)
def test_case_separators_and_spelt_numbers_make_no_difference(text, name):
    assert REGISTRY.match(text) == REGISTRY.candidates(text)[0] == name


@pytest.mark.parametrize(
    "text", ["bacon", "worker", "worker to", "worker-3", "worker 1 3", "worker-30", "node-11", "c#", "v1.05", "", "-"]
)
def test_a_near_name_is_never_a_match(text):
    assert REGISTRY.match(text) is None


def test_a_word_that_happens_to_end_like_a_number_is_no_match():
    assert Registry({"z-1": ()}).match("zone") is None


def test_a_spelling_of_two_names_matches_only_exactly():
    registry = Registry({"db-1": (), "db-01": ()})
    assert [registry.match(text) for text in ("db-1", "db-01", "db one")] == ["db-1", "db-01", None]


@given(st.integers(0, 9999), st.integers(0, 9999))
def test_numbers_must_agree(have, said):
    assert bool(Registry({f"w-{have}": ()}).match(f"w {spelt(str(said))}")) == (have == said)
    assert Registry({f"w-{have}": ()}).match(f"w {spelt(str(have))}")


@given(st.text())
def test_any_text_gets_three_candidates(text):
    assert len(set(REGISTRY.candidates(text))) == 3


@pytest.mark.parametrize(
    ("heard", "name"), [("Phalken", "falcon"), ("knight al", "nightowl"), ("work or too", "worker-2")]
)
def test_the_best_candidate_goes_by_sound(heard, name):
    assert REGISTRY.candidates(heard)[0] == name


def test_sound_alikes_are_grouped():
    names = ["cedar", "seeder", "edge-15", "edge-50", "edge-16", "knight", "night", "falcon", "beacon", "a-1", "a-2"]
    expected = [["cedar", "seeder"], ["edge-15", "edge-50"], ["knight", "night"]]
    assert Registry(dict.fromkeys(names, ())).sound_alikes() == expected


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("r.yaml", "- falcon: [hawk]\n- no"),
        ("r.yaml", "falcon: [hawk]\nno:"),
        ("r.yaml", "falcon: {aliases: hawk, port: 80}\nno: {}"),
        ("r.yaml", "workers:\n  - {name: falcon, aliases: [hawk]}\n  - no"),
        ("r.json", '{"format": 1, "names": [{"name": "falcon", "aliases": ["hawk"]}, "no"]}'),
        ("r.yaml", "fleet_names:\n  falcon: [hawk]\n  no:"),
        ("r.yaml", "workers: [{falcon: [hawk]}]\nhosts: [no]"),
        ("r.csv", "name,aliases\nfalcon,hawk\nno,\n"),
        ("r.csv", "\ufeffOur fleet;;\r\nPort;Name;Aliases\r\n80;falcon;hawk\r\n\r\n81;no;\r\n"),
    ],
)
def test_registries_are_read_as_people_write_them(tmp_path, file, text):
    (tmp_path / file).write_bytes(text.encode())
    assert read_entries(tmp_path / file) == {"falcon": ["hawk"], "no": []}


@pytest.mark.parametrize("heading", ["worker", "Workers", "hostname", "agent_id", "Canonical name", "boat", "Boats:"])
def test_the_heading_of_a_single_column_is_no_name(tmp_path, heading):
    (tmp_path / "boats.csv").write_text(f"{heading}\nfalcon\nhost\n")
    assert list(read_entries(tmp_path / "boats.csv")) == ["falcon", "host"]


@pytest.mark.parametrize("name", ["worker-1", "atlas", "david", "host2"])
def test_a_single_column_needs_no_heading(tmp_path, name):
    (tmp_path / "atlas.csv").write_text(f"{name}\nfalcon\n")
    assert list(read_entries(tmp_path / "atlas.csv")) == [name, "falcon"]


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("r.yaml", "", "no names"),
        ("r.yaml", "falcon", "a list of names"),
        ("r.yaml", "- falcon\n- 1.10", "entry 2"),
        ("r.yaml", "a: [x]\nb: [x]", "both 'a' and 'b'"),
        ("r.yaml", "- {name: a, alias: [x]}", "Did you mean 'aliases'"),
        ("r.yaml", "format: 2\nnames: [a]", "format 2 needs a newer agentguard"),
        ("r.yaml", "workers: [a, b]\ngpus: [c]", "'workers' looks like a heading"),
        ("r.csv", "falcon,10.0.0.1", "header row"),
        ("r.csv", "name,aliases\n,hawk", "r.csv:2"),
    ],
)
def test_a_bad_registry_is_refused_with_its_cause(tmp_path, file, text, cause):
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_entries(tmp_path / file)


def test_heard_names_meet_the_targets(data):
    assert [figure.name for figure in figures(data) if figure.unit == "share" and figure.met is False] == []
