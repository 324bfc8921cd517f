import pytest

from tests.replay.history import write_archive, write_example, write_labels, write_trigger


@pytest.fixture
def log(tmp_path):
    return write_example(tmp_path)


def test_two_triggers_are_compared_with_the_labels_of_either(cli, log, tmp_path):
    write_labels(tmp_path, ["real_correction", "not_a_challenge"])
    value = cli("replay", log, "--trigger", "0.1.yaml", "--trigger", "0.2.yaml", "--json").json
    comparison = value["comparison"]
    assert (comparison["kept"], comparison["gained"]["keys"]) == (2, ["s3#m"])
    assert (comparison["lost"]["keys"], comparison["lost"]["labels"]) == (["s1#m", "s4#m"], {"not_a_challenge": 1})
    assert [result["precision"]["value"] for result in value["results"]] == [0.5, 1]


def test_an_edited_copy_with_the_same_version_keeps_its_own_name_and_the_labels(cli, log, tmp_path):
    write_labels(tmp_path, ["real_correction"])
    (tmp_path / "copy.yaml").write_text((tmp_path / "0.2.yaml").read_text())
    results = cli("replay", log, "--trigger", "0.2.yaml", "--trigger", "copy.yaml", "--json").json["results"]
    assert [(each["name"], each["precision"]["labelled"]) for each in results] == [("0.2.yaml", 1), ("copy.yaml", 1)]


def test_unrelated_cards_are_not_compared_and_a_draft_of_the_same_kind_is(cli, log, tmp_path):
    (tmp_path / "draft.md").write_text("---\nkind: constraint_lock\n---\n")
    lock = "replay", log, "--json", "--card", "constraint_lock"
    assert cli(*lock, "--card", "challenge_card").json["comparison"] is None
    assert cli(*lock, "--card", "brevity").json["comparison"] is None
    assert cli(*lock, "--card", "draft.md").json["comparison"]["after"] == "draft"


def test_what_was_rightly_caught_and_is_now_lost_comes_first(cli, log, tmp_path):
    write_archive(tmp_path, [f"actually word{number}" for number in range(30)])
    write_trigger(tmp_path, "0.1", {f"term{number}": rf"word{number}\b" for number in range(30)})
    write_labels(tmp_path, ["real_correction"], start=1)
    both = "--trigger", "0.1.yaml", "--trigger", "0.2.yaml"
    lines = cli("replay", log, *both, "--examples", 1, "--html", "report.html").out.splitlines()
    assert "      actually word1" in lines[:24]
    page = (tmp_path / "report.html").read_text()
    assert page.index("word1<") < page.index('id="terms"')
