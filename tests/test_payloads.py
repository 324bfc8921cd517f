import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.errors import InputError
from agentguard.payloads import DamagedParts, rejoin, split
from tests.paths import V1

PAYLOAD = bytes(range(256)) * 8


@given(st.binary(max_size=3000), st.integers(220, 1000))
def test_every_part_fits_and_any_order_rejoins(payload, limit):
    parts = split(payload, limit)
    assert max(len(json.dumps(part)) for part in parts) <= limit
    assert rejoin(json.loads(json.dumps(parts[::-1]))) == payload


@pytest.mark.parametrize("field", ["v", "payload", "index", "count", "data", "sha256"])
def test_damage_to_any_field_names_that_part_alone(field):
    parts = split(PAYLOAD, 500)
    arrived = [*parts[:2], parts[2] | {field: 0}, *parts[3:]]
    with pytest.raises(DamagedParts) as caught:
        rejoin(arrived)
    assert caught.value.indexes == [2]
    assert rejoin([*arrived, parts[2]]) == PAYLOAD


def test_a_lost_last_part_is_noticed():
    parts = split(PAYLOAD, 500)
    with pytest.raises(DamagedParts, match=f"again: {len(parts) - 1}$"):
        rejoin([*parts[:-1], None])


def test_mixed_payloads_and_impossible_limits_are_refused():
    with pytest.raises(InputError, match="2 different payloads"):
        rejoin(split("a", 500) + split("b", 500))
    with pytest.raises(InputError, match="max_bytes must be at least"):
        split(PAYLOAD, 50)
    with pytest.raises(DamagedParts, match="no part arrived whole"):
        rejoin([])


def test_parts_in_format_1_still_rejoin():
    parts = json.loads((V1 / "payloads/parts.json").read_text())
    assert rejoin(parts) == b"A made-up payload, sent in several parts."
