from pathlib import Path

import pytest

from agentguard.bench.items import item_hashes, read_items


@pytest.mark.parametrize(
    ("script", "rungs", "stop"),
    [
        ("mute", ["pilot"], "no final answer"),
        ("perfect", ["pilot", "harder"], "no room"),
        ("pushover", ["pilot", "baseline", "pre-flight"], "fixes no more than it breaks"),
    ],
)
def test_the_ladder_stops_before_the_held_out_items_exist(run, script, rungs, stop):
    result = run(script, "--ladder")
    assert (result.code, [rung["name"] for rung in result.json["rungs"]]) == (1, rungs)
    assert stop in result.json["reason"]
    assert not Path(result.json["run"], "items.jsonl").exists()


def test_the_ladder_goes_harder_on_a_ceiling_forces_the_card_and_holds_its_items_out(run, card):
    card("never in any item")
    found = run("helped_on_hard_items", "--ladder", "--size", 8).json
    assert [rung["name"] for rung in found["rungs"]] == ["pilot", "harder", "baseline", "pre-flight", "held-out"]
    assert "fixed 16 of 16 failures and broke 0 of 6" in found["rungs"][3]["finding"]
    assert found["paired"]["change"] == 0
    assert {item.level for item in read_items(Path(found["run"], "items.jsonl"))} == {2}
    assert len(item_hashes(Path(found["run"]))) == 16 + 16 + 32 + 8
