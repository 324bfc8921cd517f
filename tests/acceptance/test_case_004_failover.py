"""Case 004: a primary that slept left a stub with the completion tag, and the standby believed it."""

import subprocess
import sys

import pytest

from agentguard.runs import RunLog, Superseded
from agentguard.testing import ManualClock
from tests.acceptance.switched import fails_without, sent_back

SECTIONS = ["Summary", "Findings"]
REPORT = "# Summary\nThe night's run.\n# Findings\n" + "".join(f"Table {n} matches its source.\n" for n in range(90))
STUB = "status:nightly-complete"

guarded = fails_without("completion", workers=["analyse"], record_tools=["save_record"], sections=SECTIONS)


@guarded
def test_an_interrupted_run_gets_a_failure_record_and_no_completion(chat):
    chat.say("Run the nightly analysis.")
    chat.call("analyse", task="nightly", returns="status:analyse-failed")
    assert not chat.call("save_record", task="nightly", tag=STUB, body=REPORT).allowed
    assert chat.call("save_record", task="nightly", tag="status:analyse-failed").allowed
    assert sent_back(chat, "The nightly run is complete.")


@guarded
def test_a_tag_without_length_and_sections_is_no_completion(chat):
    chat.say("Record the nightly analysis.")
    assert not chat.call("save_record", tag=STUB, body="# Summary\nFine.\n# Findings\nNone.").allowed
    assert not chat.call("save_record", tag=STUB, body=REPORT.replace("# Findings", "")).allowed
    assert chat.call("save_record", tag=STUB, body=REPORT).allowed


def test_an_interrupted_job_records_a_failure(tmp_path):
    def work():
        raise KeyboardInterrupt

    log = RunLog(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        log.run("nightly", "primary", work)
    assert [record.status for record in log.history("nightly")] == ["running", "failed"]


def test_a_job_that_dies_outright_records_a_failure_when_its_lease_ends(tmp_path):
    code = "import os, sys, agentguard.runs as r; r.RunLog(sys.argv[1]).run('nightly', 'primary', lambda: os._exit(9))"
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == 9
    assert RunLog(tmp_path).take_over("nightly", "standby", lambda: REPORT) is None
    assert RunLog(tmp_path, lease=0).current("nightly").status == "failed"


@pytest.mark.parametrize("stub", [STUB, REPORT.replace("# Findings", "")])
def test_the_standby_supersedes_a_stub_that_a_check_of_the_tag_alone_would_accept(tmp_path, stub):
    tag_only = RunLog(tmp_path, min_bytes=0)
    left = tag_only.run("nightly", "primary", lambda: stub)
    assert tag_only.take_over("nightly", "standby", lambda: REPORT) is None

    standby = RunLog(tmp_path, sections=SECTIONS)
    replacement = standby.take_over("nightly", "standby", lambda: REPORT)
    assert standby.current("nightly") == replacement and replacement.text == REPORT
    assert [record.supersedes for record in standby.history("nightly")].count(left.id) == 1
    assert standby.take_over("nightly", "standby", lambda: REPORT) is None


def test_a_primary_that_wakes_after_the_takeover_cannot_split_the_chain(tmp_path):
    clock = ManualClock()
    log = RunLog(tmp_path, lease=60, clock=clock.time)

    def sleeps_through_the_night():
        clock.sleep(61)
        log.take_over("nightly", "standby", lambda: REPORT)
        return REPORT

    with pytest.raises(Superseded, match="by standby"):
        log.run("nightly", "primary", sleeps_through_the_night)
    chain = log.history("nightly")
    assert [record.supersedes for record in chain] == [None, *(record.id for record in chain[:-1])]
    assert (chain[-1].worker, chain[-1].status) == ("standby", "claimed-done")
