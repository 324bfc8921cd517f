import subprocess
import sys

import pytest

MODES = {"challenge_card": "shadow", "constraint_lock": "on", "registry_grounding": "on", "ledger_eligibility": "on"}


def modes(cli, *args):
    return {row["card"]: row["mode"] for row in cli("status", "--json", *args).json}


def test_the_defaults_are_three_gates_on_and_the_challenge_card_in_shadow(cli, tmp_path):
    assert {card: mode for card, mode in modes(cli).items() if mode != "off"} == MODES
    shown = cli("status").out
    assert shown.count("on, unconfigured") == 2
    assert "agentguard on challenge_card" in shown
    assert list(tmp_path.iterdir()) == []


def test_init_changes_no_mode_and_overwrites_nothing(cli, tmp_path):
    before = modes(cli)
    assert "agentguard on challenge_card" in cli("init", "new").out
    assert modes(cli, "--workspace", "new") == before
    (tmp_path / "new/cards/brevity.md").write_text("mine")
    assert cli("init", "new", "--json").json["created"] == []
    assert (tmp_path / "new/cards/brevity.md").read_text() == "mine"


@pytest.mark.parametrize("mode", ["on", "off", "shadow"])
def test_a_switch_shows_in_status(cli, mode):
    assert cli(mode, "challenge_card").code == 0
    assert modes(cli)["challenge_card"] == mode


def test_off_works_on_a_broken_card_and_on_refuses_it(cli, tmp_path):
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards/mine.md").write_text("nonsense")
    assert cli("off", "mine").code == 0
    assert cli("on", "mine").code == 2


def test_off_loads_no_langgraph(tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import agentguard.cli as c; c.main()"
    command = [sys.executable, "-c", script, "off", "constraint_lock"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()
    assert "agentguard.config.switches" in loaded
    assert not {"langgraph", "langchain", "langchain_core"} & set(loaded)


def test_status_sets_the_rarer_cards_apart_until_they_are_used(cli):
    def rows_and_optional():
        table, _, rest = cli("status").out.partition("Optional, and off: ")
        return [line.split()[0] for line in table.splitlines()[1:] if line], rest.partition("\n\n")[0]

    rows, optional = rows_and_optional()
    assert "brevity" in optional and "brevity" not in rows and "brevity" in modes(cli)
    cli("shadow", "brevity")
    cli("off", "constraint_lock")
    rows, optional = rows_and_optional()
    assert {"brevity", "constraint_lock", "rules"} <= set(rows) and "brevity" not in optional
