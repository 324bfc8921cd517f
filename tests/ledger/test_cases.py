import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from agentguard import Guards
from agentguard.ledger.cases import load_cases
from agentguard.ledger.casework import save
from agentguard.ledger.integrity import verify
from agentguard.ledger.proof import sent_back
from agentguard.ledger.refusal import Refused


def say(workspace, text):
    Guards(workspace).session("s").respond([{"role": "user", "content": text}], lambda prompt: "OK")


def test_a_case_answers_the_operators_six_questions(case, cli, tmp_path):
    (tmp_path / "run.log").write_text("private")
    case.amend("--noticed-by", "the night shift\x1b[2J", "--evidence", "run.log", "--status", "blocked")
    out = cli("ledger", "cases", "case-001").out
    for words in (
        "Replies gave no source.",
        "the night shift",
        "Ask for one.",
        "Not validated",
        "is blocked",
        "lacks a link",
    ):
        assert words in out
    assert "\x1b" not in out
    assert len(cli("ledger", "cases", "--status", "blocked", "--json").json) == 1
    assert cli("ledger", "cases", "--status", "validated", "--json").json == []


def test_validated_takes_a_receipt_and_an_anti_signal(case, cli, python, store):
    assert case.amend("--status", "validated").code == 1
    assert cli("ledger", "validate", "case-001").code == 1
    assert cli("ledger", "validate", "case-001", "--command", python("raise SystemExit(3)")).code == 1
    case.amend("--anti-signal", "TBD", "--replace")
    assert case.validate().code == 1 and case.show()["status"] == "review_pending"
    case.amend("--anti-signal", "A reply lacks a link.")
    assert case.validate().code == 0 and case.show()["status"] == "validated"
    assert [each.data["passed"] for each in store.read("validation")] == [False, True]
    assert case.amend("--anti-signal", "none", "--replace").code == 1


def test_a_change_validates_a_case_only_while_it_is_installed(case, skill, cli):
    skill.accept()
    case.amend("--change", "change-001")
    assert cli("ledger", "validate", "case-001").code == 1
    cli("install", "change-001")
    assert cli("ledger", "validate", "case-001").code == 0
    cli("rollback", "change-001")
    assert case.show()["status"] == "review_pending"


def test_a_new_repair_does_not_inherit_the_old_validation(case):
    case.validate()
    case.amend("--next-experiment", "Try footnotes.")
    assert case.show()["status"] == "validated"
    case.amend("--repair", "Something else.")
    assert case.show()["status"] == "review_pending"


def test_a_correction_supersedes_and_queries_show_the_latest(case, cli):
    first = case.show()["record"]["id"]
    assert case.amend("--repair", "Ask twice.", "--supersedes", first).code == 0
    assert case.amend("--repair", "Ask thrice.", "--supersedes", first).code == 1
    assert [each["repair"] for each in cli("ledger", "cases", "--json").json] == ["Ask twice."]
    assert [each["repair"] for each in cli("ledger", "cases", "--history", "--json").json] == [
        "Ask for one.",
        "Ask twice.",
    ]


def test_two_records_never_both_supersede_one(case, space, store):
    read = load_cases(space)["case-001"]

    def correct(number):
        with suppress(Refused):
            return save(space, read.stating(repair=f"Repair {number}"))

    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(correct, range(6)))) == 1
    store.append("case", {"case": read.data(), "supersedes": read.record.hash})
    assert "forked" in verify(space).faults[0]


def test_a_fired_anti_signal_sends_the_case_back_for_good(case, cli, space, tmp_path):
    assert "constraint_lock" in case.amend("--watch", "constraint_lok").err
    case.amend("--watch", "constraint_lock")
    say(tmp_path, "Never push to main.")
    case.validate()
    assert sent_back(space) == {}
    say(tmp_path, "Never delete the backups.")
    assert "A reply lacks a link." in sent_back(space)["case-001"]
    cli("ledger", "publish", "public")
    assert json.loads((tmp_path / "public/ledger.json").read_text())["cases"][0]["status"] == "review_pending"
    space.fire_log_path("constraint_lock").unlink()
    assert case.show()["status"] == "review_pending"
    assert case.validate().code == 0 and sent_back(space) == {}


def test_a_validated_case_becomes_a_card_in_shadow(case, cli, chat):
    assert cli("ledger", "consolidate", "case-001", "--when", "C++ (source)").code == 1
    case.validate()
    assert cli("ledger", "consolidate", "case-001", "--when", "C++ (source)").code == 0
    assert cli("ledger", "consolidate", "case-001", "--when", "other").code == 2
    chat.restart()
    outcome = chat.say("Where is the c++ (source)?")
    assert [(fire.card, fire.mode) for fire in outcome.fires] == [("case_001", "shadow")]
    assert "Ask for one." not in outcome.prompt
    chat.switch("case_001", "on")
    assert "Ask for one." in chat.say("And the C++ (source) now?").prompt


def test_an_anti_signal_can_be_tied_to_a_trigger(case, chat, space, tmp_path):
    chat.card("loose", "advice", mode="shadow", body="Check.", trigger="challenge@1.0.0")
    case.amend("--watch", "constraint_lock")
    case.amend("--anti-signal", "The operator corrects a reply.", "--watch", "challenge@1.0.0")
    assert list(case.show()["private"]["watch"].values()) == ["constraint_lock", "challenge@1.0.0"]
    case.validate()
    say(tmp_path, "Actually, take the bus.")
    assert "challenge@1.0.0 fired" in sent_back(space)["case-001"]
