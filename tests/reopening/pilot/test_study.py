import hashlib

import pytest

from agentguard.reopening.pilot.study import Study
from tests.paths import V1
from tests.reopening.pilot.helpers import RESPONDERS, pair


@pytest.mark.parametrize("name", ["bundle.jsonl", "key.jsonl"])
def test_a_sealed_file_that_was_changed_is_refused(pilot, tmp_path, name):
    path = tmp_path / "state/pilot/development" / name
    path.write_text(path.read_text().replace("withdrawn", "refuted", 1))
    assert f"{name}: this file was changed after it was sealed" in pilot("lock", "--model", "any").err


def test_the_evaluation_needs_the_committed_seed_and_a_review(pilot, tmp_path):
    evaluation = ("--split", "evaluation")
    commitment = pilot("seed", "private.seed", "--json").json["sha256"]
    secret = (tmp_path / "private.seed").read_text().strip()
    assert hashlib.sha256(bytes.fromhex(secret)).hexdigest() == commitment
    (tmp_path / "other.seed").write_text("00" * 32)
    assert "not the seed" in pilot("seed", "other.seed").err
    assert "not the seed" in pilot("seal", *evaluation, "--seed", "other.seed").err
    pilot("review", "--reviewer", "before the cases existed")
    assert len(pilot("seal", *evaluation, "--seed", "private.seed", "--json").json["cases"]) == 120
    assert "not the seed" in pilot("seal", *evaluation, "--seed", "other.seed").err
    assert not any(secret in path.read_text() for path in (tmp_path / "state").rglob("*.json*"))

    pilot("lock", *evaluation, "--model", f"{RESPONDERS}:oracle")
    assert "must be checked" in pilot("run", *evaluation, "--budget", 1200).err
    assert pilot("review").out.count("Correction 1") == 48 + 4 + 12
    pilot("review", "--reviewer", "a script", "--disagree", "d007: unsure")
    assert Study(tmp_path / "state/pilot").reviews()[0].disagreements == {"d007": "unsure"}
    assert "is run whole" in pilot("run", *evaluation, "--budget", 10, "--instances", 1).err
    assert "up to 1200 more are due" in pilot("run", *evaluation, "--budget", 10).err


def test_a_study_in_the_first_format_still_opens(cli):
    study = V1 / "pilot"
    found = cli("reopening", "pilot", "score", "--study", study, "--json").json
    assert pair(found["both_stages_correct"]["P+"]) == (1, 1)
