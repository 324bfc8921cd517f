import pytest

from agentguard import Guards
from agentguard.ledger.cases import OBSERVER_DECISIONS
from agentguard.ledger.observer import MAX_PACKET_CHARS, observe
from agentguard.models import Reply

PASS = {"decision": "pass", "reason": "It does what was asked."}


@pytest.fixture
def repaired(case, skill):
    skill.accept()
    case.amend("--change", "change-001")
    return case


def test_the_model_sees_the_task_the_change_and_the_receipts_and_no_evidence(repaired, space, scripted, tmp_path):
    (tmp_path / "notes.txt").write_text("private notes")
    repaired.amend("--evidence", "notes.txt")
    model = scripted(PASS)
    assert observe(space, "case-001", model)[0].decision == repaired.show()["observer_decision"] == "pass"
    [[_, shown]] = model.prompts
    assert all(words in shown["content"] for words in ("Replies gave no source.", "+ Cite the source.", "evaluation"))
    assert "notes" not in shown["content"]


def test_code_finds_missing_receipts_and_scope_creep_before_any_model_is_asked(case, skill, space, scripted, cli):
    model = scripted(PASS)

    def review():
        return observe(space, "case-001", model)[0]

    assert review().decision == "missing_receipt"
    skill.propose()
    case.amend("--change", "change-001")
    assert "no evaluation receipt" in review().reason
    skill.evaluate()
    cli("install", "change-001")
    assert "no load receipt" in review().reason
    Guards(space.root).consume(skill.path)
    case.amend("--scope", "prompts/*")
    assert review().decision == "scope_creep" and not model.prompts
    assert cli("ledger", "observe", "case-001", "--decision", "pass", "--reason", "Fine.").code == 1
    assert case.validate().code == 1
    case.amend("--scope", "*.md")
    assert review().decision == "pass"


@pytest.mark.parametrize(
    "answer",
    [
        "pass",
        '"pass"',
        "",
        [PASS],
        {"decision": "pass"},
        PASS | {"reason": " "},
        PASS | {"decision": "PASS!"},
        PASS | {"run": "ls"},
        Reply('{"decision": "pass", "reason": "ok"}', cut_off=True),
    ],
)
def test_an_invalid_answer_is_never_a_pass(case, space, scripted, answer):
    case.validate()
    review, reviewed = observe(space, "case-001", scripted(answer))
    assert (review.decision, reviewed.status) == ("pause_or_confirm", "review_pending")


def test_work_that_would_not_fit_the_context_goes_to_a_person(repaired, space, scripted, cli):
    repaired.amend("--problem", "word " * MAX_PACKET_CHARS)
    assert observe(space, "case-001", scripted(PASS))[0].decision == "pause_or_confirm"
    result = cli("ledger", "observe", "case-001", "--decision", "pass", "--reason", "I read it all.", "--json")
    assert (result.code, result.json["review"]["by"]) == (0, "operator")
    assert cli("ledger", "observe", "case-001", "--decision", "approve", "--reason", "x").code == 2


def test_a_real_model_gives_a_bounded_decision(repaired, cli, ollama_model):
    result = cli("ledger", "observe", "case-001", "--model", ollama_model, "--json")
    assert result.json["review"]["decision"] in OBSERVER_DECISIONS and result.json["review"]["by"] == ollama_model
    assert cli("ledger", "observe", "case-001", "--model", "no-such-model").code == 2


def test_a_missing_receipt_points_to_the_change_that_lacks_it(case, skill, cli):
    skill.propose()
    case.amend("--change", "change-001")
    assert "Next: agentguard change show change-001" in cli("ledger", "observe", "case-001").out
