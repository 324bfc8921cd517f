import json
import random
import string

import jsonschema
import pytest

from agentguard.ledger.publishing import board
from agentguard.privacy import CASE_FIELDS

CASE = {
    "case_id": "case-001",
    "status": "validated",
    "problem_class": "A nightly export stopped halfway.",
    "observer_decision": "pass",
    "repair": "Write to a temporary file first.",
    "human_role": "The operator read the log.",
    "validation": ["An interrupted export leaves the old file."],
    "anti_signals": ["A reader finds half an export."],
    "private_boundary": "The log stays private.",
    "next_experiment": "Do the same for reports.",
}
KEY = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
PLANTS = {
    KEY[4:]: f"It used {KEY}.",
    "mallow": "See /home/mallow/notes/plan.txt for more.",
    "marzipan": "User: where is my marzipan order?\nAssistant: It ships on Monday.\nUser: thanks\n\nmarzipan again",
}


@pytest.fixture
def publish(cli, tmp_path):
    """Imports cases and publishes them. The result also has the `ledger`, and all the `text` that came out."""

    def run(*cases):
        ledger = {"schema": "self-iteration-ledger/v0", "generated_at": "2026-10-12T07:15:00Z", "privacy_boundary": "x"}
        (tmp_path / "in.json").write_text(json.dumps(ledger | {"cases": cases}))
        imported = cli("ledger", "import", "in.json")
        result = cli("ledger", "publish", "public")
        files = [(tmp_path / "public" / name).read_text("utf-8") for name in ("ledger.json", "index.html")]
        result.imported, result.ledger = imported, json.loads(files[0])
        result.text = "".join([*files, imported.out, imported.err, result.out, result.err])
        return result

    return run


def test_the_eight_public_cases_import_and_publish_unchanged(publish, data):
    cases = json.loads((data / "ledger/self-iteration-ledger.8cases.json").read_text())["cases"]
    result = publish(*cases)
    assert result.code == 0 and result.ledger["cases"] == cases
    jsonschema.validate(result.ledger, json.loads((data / "ledger/self-iteration-ledger.schema.json").read_text()))


@pytest.mark.parametrize("field", CASE_FIELDS)
def test_private_text_in_any_field_appears_nowhere(publish, field):
    for mark, text in PLANTS.items():
        planted = CASE | {field: [*CASE[field], text] if isinstance(CASE[field], list) else f"{CASE[field]}\n{text}"}
        assert mark not in publish(planted).text


@pytest.mark.parametrize("plant", [{"status": "quince"}, {"observer_decision": "quince"}, {"quince": 1}])
def test_a_refusal_quotes_nothing_even_where_no_detector_would_know_it(publish, plant):
    result = publish(CASE | plant)
    assert result.imported.code == 2 and "in.json: cases.0" in result.imported.err and "quince" not in result.text
    assert "has no cases" in result.err


def test_a_transcript_spread_over_a_list_is_blocked(publish):
    result = publish(CASE | {"validation": ["User: where is my marzipan?", "Assistant: It ships on Monday."]})
    assert result.code == 1 and "marzipan" not in result.text


def test_redaction_comes_first_and_the_private_record_keeps_its_text(publish, cli, chat):
    chat.card("ledger_eligibility", mode="off", private=["Quillworks"])
    result = publish(CASE | {"repair": f"Rotate {KEY} for Quillworks."})
    assert result.code == 0 and "Redacted case-001" in result.out
    assert result.ledger["cases"][0]["repair"] == "Rotate [secret] for [third party]."
    assert KEY in cli("ledger", "cases", "case-001", "--json").json["repair"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"anti_signals": ["A reader finds half an export.", " "]}, "anti_signals: blank"),
        ({"anti_signals": ["TBD"]}, "no_anti_signal"),
        ({"observer_decision": "missing_receipt"}, "receipt missing"),
        ({"repair": PLANTS["marzipan"]}, "transcript"),
    ],
)
def test_a_blocked_case_is_named_and_the_rest_is_published(publish, fault, reason):
    result = publish(CASE, CASE | {"case_id": "case-002"} | fault)
    assert result.code == 1 and result.ledger["cases"] == [CASE]
    assert "Withheld case-002" in result.out and reason in result.out


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        ([CASE, CASE], "2 cases have the id"),
        ([CASE | {"repare": "x"}], "repair"),
        ([CASE | {"validation": []}], "validation"),
    ],
)
def test_a_bad_file_is_refused_whole(publish, cases, cause):
    result = publish(CASE | {"case_id": "case-009"}, *cases)
    assert result.imported.code == 2 and cause in result.imported.err and result.ledger["cases"] == []


def test_only_the_ten_fields_leave_and_imported_cases_are_named(case, publish, cli, tmp_path):
    (tmp_path / "walnut.log").write_text("walnut")
    case.amend("--noticed-by", "walnut", "--evidence", "walnut.log", "--scope", "walnut/*")
    case.validate()
    assert "--renumber" in publish(CASE).imported.err
    for outcome in ("added", "unchanged"):
        assert cli("ledger", "import", "in.json", "--renumber", "--json").json[outcome] == ["case-002"]
    result = publish()
    assert [tuple(each) for each in result.ledger["cases"]] == [CASE_FIELDS] * 2
    assert "walnut" not in result.text and "check.py" not in result.text
    assert result.ledger["privacy_boundary"].endswith("not proven here: case-002.")


def test_check_finds_drift_in_either_file_and_writes_nothing(publish, cli, tmp_path):
    publish(CASE)
    for name in ("ledger.json", "index.html"):
        assert cli("ledger", "publish", "public", "--check").code == 0
        path = tmp_path / "public" / name
        good = path.read_text("utf-8")
        path.write_text(good.replace("halfway", "early"), "utf-8")
        assert cli("ledger", "publish", "public", "--check").code == 1 and "early" in path.read_text("utf-8")
        path.write_text(good, "utf-8")
    cli("ledger", "record", "case-001", "--repair", "Lock the file.")
    assert cli("ledger", "publish", "public", "--check", "--json").json == {"ok": True, "faults": [], "behind": True}


def test_an_altered_ledger_is_not_published(case, cli, store, tmp_path):
    store.path.write_text(store.path.read_text().replace("Ask for one", "Ask for two"))
    assert cli("ledger", "publish", "public").code == 1 and not (tmp_path / "public").exists()


@pytest.mark.parametrize("step", [1, 3])
def test_kill_9_during_a_publish_leaves_whole_files_and_any_drift_shows(publish, cli, crash, tmp_path, step):
    former = publish(CASE).ledger
    cli("ledger", "record", "case-001", "--repair", "Lock the file.")
    assert crash(tmp_path, step, "ledger", "publish", "public")
    ledger = json.loads((tmp_path / "public/ledger.json").read_text())
    assert (tmp_path / "public/index.html").read_text("utf-8") == board(former)
    assert cli("ledger", "publish", "public", "--check").code == (ledger != former) == (step == 3)
    assert cli("ledger", "publish", "public").code == cli("ledger", "publish", "public", "--check").code == 0


def test_the_board_filters_by_status_and_shows_markup_as_text(publish, page, tmp_path):
    markup = "</h2><script>document.title='run'</script><img src=x onerror=\"document.title='run'\"> {{ 7*7 }}"
    publish(CASE | {"problem_class": markup}, CASE | {"case_id": "case-002", "status": "blocked"})
    page.goto((tmp_path / "public/index.html").as_uri())
    assert page.inner_text("#case-001 h2") == markup and page.title() == "Self-iteration ledger"
    assert "imported, not proven here" in page.inner_text("#case-002")
    page.click("button[data-tag=blocked]")
    assert page.is_visible("#case-002") and not page.is_visible("#case-001")
    page.click("button[data-tag='']")
    assert page.is_visible("#case-001")
