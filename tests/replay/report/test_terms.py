import pytest

from agentguard.replay.report.backtest import SAMPLE
from tests.replay.history import write_example, write_labels


@pytest.fixture
def log(tmp_path):
    return write_example(tmp_path)


def test_each_term_shows_what_it_alone_caused_and_what_dropping_it_costs(cli, log, tmp_path):
    write_labels(tmp_path, ["real_correction", "not_a_challenge", "wrong_pushback"])
    (result,) = cli("replay", log, "--trigger", "0.1.yaml", "--json").json["results"]
    actually, wrong, _ = result["terms"]
    assert (actually["alone"], actually["precision"]["value"]) == (2, 0.5)
    assert actually["if_dropped"] == {"true_lost": 0, "false_lost": 1, "precision": 1}
    assert wrong["if_dropped"] == {"true_lost": 1, "false_lost": 0, "precision": 0.5}
    assert "Never fired: unused" in cli("replay", log, "--trigger", "0.1.yaml").out


def test_alone_is_what_a_weighted_trigger_loses_without_the_term(cli, tmp_path):
    import yaml

    from agentguard.workspace import SHIPPED

    (full,) = cli("replay", SAMPLE, "--trigger", "challenge@2.0.0", "--json").json["results"]
    term = max(full["terms"], key=lambda term: term["alone"])
    trigger = yaml.safe_load((SHIPPED / "triggers" / "challenge@2.0.0.yaml").read_text())
    old = trigger["terms"][term["name"]]
    # Deleting it could leave a definition unused.
    trigger["terms"][term["name"]] = (old if isinstance(old, dict) else {"match": old}) | {"weight": 0.001}
    (tmp_path / "less.yaml").write_text(yaml.safe_dump(trigger, sort_keys=False))
    (less,) = cli("replay", SAMPLE, "--trigger", "less.yaml", "--json").json["results"]
    assert full["fires"] - less["fires"] == term["alone"] > 0
