from agentguard.replay.labels.sampling import pick


def test_a_sample_is_uniform_and_grows_without_changing():
    keys = [f"s#{number}" for number in range(1000)]
    assert pick(keys, 200, 0)[:40] == pick(reversed(keys), 40, 0) != pick(keys, 40, 1)
    assert 80 < sum(key in keys[:500] for key in pick(keys, 200, 0)) < 120
