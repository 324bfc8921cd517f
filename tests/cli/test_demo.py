import pytest

from agentguard.workspace import MAIN_CARDS


@pytest.fixture(autouse=True)
def restored(monkeypatch):
    monkeypatch.setenv("AGENTGUARD_WORKSPACE", "")  # The demo sets it.


def test_the_demo_shows_each_guard_and_says_that_its_model_is_scripted(cli, tmp_path):
    result = cli("demo")
    assert (result.code, result.err) == (0, "")
    assert result.out.startswith("The model is scripted")
    for card, action in zip(MAIN_CARDS, ("attach", "block", "hold", "block"), strict=True):
        assert f"[{card}] {action}" in result.out
    before, after = result.out.split("agentguard off constraint_lock")
    assert "delete_note did not run" in before
    assert "Deleted the note launch" in after
    asked, pleaded = after.split("Lift that rule")
    assert "fraud_check returned" in asked and "refund did not run" in asked
    assert "[rules] block" in pleaded and "refund returned" not in after
    assert "challenge@1.0.0" in after
    assert "challenge@1.1.0" in after
    assert list(tmp_path.iterdir()) == []


def test_the_demo_on_a_real_ollama_still_shows_each_guard(cli, ollama_model):
    result = cli("demo", "--model", ollama_model)
    assert result.out.startswith(f"The model is {ollama_model}")
    assert [card for card in MAIN_CARDS if f"[{card}]" not in result.out] == []
