import hashlib
from collections import Counter

import pytest

from agentguard.errors import InputError
from agentguard.reopening.pilot import generator
from agentguard.reopening.pilot.conditions import CONDITIONS, check_parity
from agentguard.reopening.pilot.generator import DEVELOPMENT_SEED, STRATA, case_hash, generate, spread
from agentguard.reopening.pilot.stream import Stream

DEVELOPMENT = generate("development", DEVELOPMENT_SEED)
SAMPLE = [each for each in DEVELOPMENT if not each.control]
EVALUATION = generate("evaluation", bytes(32))


def chunks(label, blocks):
    data = b"".join(hashlib.sha256(b"\x20\x26\x09\x19" + label + bytes(7) + bytes([n])).digest() for n in range(blocks))
    return [int.from_bytes(data[at : at + 8], "big") for at in range(0, len(data), 8)]


def test_the_stream_is_sha256_of_seed_label_and_counter():
    stream = Stream(DEVELOPMENT_SEED, "rules")
    assert [stream.below(1000) for _ in range(8)] == [chunk % 1000 for chunk in chunks(b"rules", 2)]


def test_chunks_that_would_bias_the_draw_are_rejected():
    stream, bound = Stream(DEVELOPMENT_SEED, "order"), 2**63 + 1
    kept = [chunk for chunk in chunks(b"order", 5) if chunk < bound]
    assert 0 < len(kept) < 20
    assert [stream.below(bound) for _ in kept] == kept


def test_the_development_cases_stay_the_same_until_the_generator_version_changes():
    assert hashlib.sha256("".join(each.hash for each in DEVELOPMENT).encode()).hexdigest()[:16] == "24221391337cd19e"


@pytest.mark.parametrize(("instances", "each", "premises"), [(SAMPLE, 8, 4), (EVALUATION, 20, 5)])
def test_each_stratum_has_its_count_and_is_half_partial(instances, each, premises):
    assert Counter(one.stratum for one in instances) == dict.fromkeys(STRATA, each)
    assert len({one.hash for one in instances}) == 6 * each
    for one in instances:
        grounds = [set(ground) for ground in one.record.grounds]
        assert (one.record.coverage == "partial") == (one.ordinal % 2 == 1)
        assert (len(one.record.premises), len(one.changes)) == (premises, 2)
        assert 1 <= len(grounds) <= 4
        assert all(1 <= len(ground) <= 3 and not any(other < ground for other in grounds) for ground in grounds)


def test_each_instance_is_what_its_stratum_says():
    for one in SAMPLE + EVALUATION:
        start, first, second = (one.knowable("H", stage).assess().remaining_support_sets for stage in range(3))
        states = [set(change.values()) for change in one.changes]
        lost = [set(ground) for ground in start if ground not in first]
        assert {
            "surviving_alternative": lost and second,
            "loss_of_every_ground": not first,
            "broken_conjunction": any(ground - set(one.changes[0]) for ground in lost),
            "successive_withdrawals": len(start) > len(first) > len(second) and states == [{"withdrawn"}] * 2,
            "withdrawal_and_restoration": lost and second == start and states == [{"withdrawn"}, {"supported"}],
            "no_change": start == first == second,
        }[one.stratum], one.id


def test_the_controls_are_apart_from_the_sample():
    controls = [(each.record.grounds, each.knowable("H", 2).assess().disposition) for each in DEVELOPMENT[48:]]
    assert controls == [([[]], "excluded_under_recorded_grounds")] * 2 + [
        ([], "reconsider"),
        ([], "insufficient_record"),
    ]
    assert spread(DEVELOPMENT, None) == SAMPLE


def test_a_few_instances_cover_the_strata_and_both_coverages():
    few = spread(DEVELOPMENT, 6)
    assert [each.stratum for each in few] == list(STRATA)
    assert sum(each.record.coverage == "partial" for each in few) == 3


def test_the_hash_ignores_wording_and_overlap_is_refused():
    one = SAMPLE[0]
    assert case_hash(one.record.model_copy(update={"candidate": "other"}), one.changes) == one.hash
    assert case_hash(one.record, one.changes[::-1]) != one.hash
    assert one.hash not in {each.hash for each in generate("development", DEVELOPMENT_SEED, other_split={one.hash})}


def test_a_stratum_that_cannot_be_filled_stops_the_design(monkeypatch):
    monkeypatch.setattr(generator, "MAX_CANDIDATES", 8)
    with pytest.raises(InputError, match=r"design failure: stratum surviving_alternative gave \d of 8"):
        generate("development", DEVELOPMENT_SEED)


def test_the_order_is_a_cyclic_latin_square():
    square = [each.order for each in EVALUATION[:6]]
    assert all(set(column) == set(CONDITIONS) for column in zip(*square[:5], strict=True))
    assert square[1] == square[0][1:] + square[0][:1]
    assert square[5] == square[0]


def test_prose_that_says_less_than_its_structure_fails_the_parity_check():
    one = SAMPLE[0]
    check_parity(one)
    weaker = "\n".join(line for line in one.handoffs["P+"].splitlines() if "also ruled out" not in line)
    with pytest.raises(InputError, match=r"P\+ does not carry the record's grounds"):
        check_parity(one.model_copy(update={"handoffs": one.handoffs | {"P+": weaker}}))
    with pytest.raises(InputError, match="S- does not carry the record's grounds, coverage"):
        check_parity(one.model_copy(update={"handoffs": one.handoffs | {"S-": one.handoffs["S+"]}}))
