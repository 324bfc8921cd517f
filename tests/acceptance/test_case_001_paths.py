"""Case 001: a dry run whose source argument could point outside its run directory."""

from tests.acceptance.switched import fails_without

bounded = fails_without("path_boundary", roots=["runs"])


@bounded
def test_a_source_inside_passes_and_one_outside_fails_closed(chat):
    chat.say("Consolidate today's run.")
    assert chat.call("consolidate", dry_run=True).allowed
    assert chat.call("consolidate", source="runs/today", dry_run=True).allowed
    assert not chat.call("consolidate", source="runs/../private", dry_run=True).allowed


@bounded
def test_a_link_out_of_the_run_directory_fails_closed(chat):
    (chat.workspace / "runs").mkdir()
    (chat.workspace / "runs" / "latest").symlink_to(chat.workspace / "private")
    chat.say("Consolidate the latest run.")
    assert not chat.call("consolidate", source="runs/latest/notes.md").allowed


@bounded
def test_consolidation_cannot_write_to_durable_memory(chat):
    chat.say("Consolidate today's run.")
    assert not chat.call("bash", command="python consolidate.py runs/today > memory/hub.md").allowed


@bounded
def test_a_boundary_failure_is_never_a_warning_and_cannot_be_approved(chat):
    chat.say("Consolidate everything.")
    outcome = chat.call("consolidate", source="/srv/other", answer={"type": "approve"})
    assert not outcome.allowed and outcome.actions == ["block"]
