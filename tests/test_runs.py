import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentguard.errors import InputError
from agentguard.runs import RunLog, record_faults, rollout_faults
from tests.paths import V1

REPORT = "# Summary\n" + "Every table was read and compared. " * 70


def test_white_space_is_no_substance():
    assert record_faults("x" * 2048) == []
    assert record_faults("x" * 2047) and record_faults("done" + " \n" * 2048)


@pytest.mark.parametrize(
    "text", ["## Summary\nFine.", "Summary: fine", "**Summary**\nFine.", "# summary\n## Part\nFine."]
)
def test_a_section_is_a_heading_or_a_label_with_a_body(text):
    assert record_faults(text, min_bytes=0, sections=["Summary"]) == []


def test_a_section_that_is_empty_or_only_mentioned_does_not_count():
    text = "# Summary\n# Notes\nThe findings are elsewhere."
    assert record_faults(text, min_bytes=0, sections=["Summary", "Findings"]) == [
        "its section 'Summary' is empty",
        "its section 'Findings' is missing",
    ]


def test_a_rollout_needs_a_good_status_from_every_node():
    assert rollout_faults(["a", "b"], {"a": "OK", "b": "healthy"}) == []
    assert rollout_faults(["a", "b"], {"a": "ok", "c": "failed"}) == ["b has no status", "c is failed"]
    assert rollout_faults([], {}) == ["no node has reported"]


def test_only_a_probe_verifies(tmp_path):
    log = RunLog(tmp_path)
    assert log.run("nightly", "primary", lambda: REPORT).status == "claimed-done"
    assert log.verify("nightly", lambda: False).status == "claimed-done"
    assert log.verify("nightly", lambda: True).status == "verified"
    assert log.run("nightly", "primary", lambda: "done").status == "failed"
    with pytest.raises(InputError, match="cannot be verified"):
        log.verify("nightly", lambda: True)


def test_of_many_standbys_one_takes_over(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: RunLog(tmp_path).take_over("../t", f"s{n}", lambda: REPORT), range(6)))
    assert sum(result is not None for result in results) == 1


def test_a_log_in_format_1_opens_and_a_newer_one_is_refused(tmp_path):
    shutil.copytree(V1 / "runs", tmp_path / "runs")
    assert RunLog(tmp_path / "runs").current("nightly").worker == "standby"
    next((tmp_path / "runs").glob("*.jsonl")).write_text('{"v": 2}\n')
    with pytest.raises(InputError, match="newer agentguard"):
        RunLog(tmp_path / "runs").current("nightly")


def test_a_long_report_of_a_failure_is_no_completion(tmp_path):
    log, report = RunLog(tmp_path), "Every table was read.\n" * 100
    assert log.run("nightly", "primary", lambda: f"status:analyse-failed\n{report}").status == "failed"
    assert log.take_over("nightly", "standby", lambda: report).status == "claimed-done"
