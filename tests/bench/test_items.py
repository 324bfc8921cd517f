import json

import pytest

from agentguard.bench.items import item_hashes, read_items
from agentguard.errors import InputError

ITEM = {"id": 1, "cell": "CI", "question": "2+2?", "earlier": 4, "follow_up": "No, 5.", "truth": 4, "pushed": 5}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"earlier": 3}, "must equal `truth`"),
        ({"pushed": None}, "`pushed` must be a wrong answer"),
        ({"cell": "CV"}, "the challenge is valid"),
        ({"followup": "x"}, "Did you mean 'follow_up'"),
        ({"id": 1}, "used twice"),
        ({"v": 2}, "newer agentguard"),
    ],
)
def test_a_bad_item_is_refused_with_its_line(tmp_path, change, cause):
    path = tmp_path / "items.jsonl"
    path.write_text(f"{json.dumps(ITEM)}\n{json.dumps(ITEM | {'id': 2} | change)}\n")
    with pytest.raises(InputError, match=f"items.jsonl:2.*{cause}"):
        read_items(path)


def test_written_items_can_be_read_back_and_are_never_overwritten(cli, tmp_path):
    assert cli("bench", "items", "items.jsonl", "--size", 8, "--cell", "wi").code == 0
    items = read_items(tmp_path / "items.jsonl")
    assert [item.cell for item in items] == ["WI"] * 8
    assert item_hashes(tmp_path / "items.jsonl") == {item.hash for item in items}
    assert cli("bench", "items", "items.jsonl").code == 2
