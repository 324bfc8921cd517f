"""Case 008: agents handed tactics to the operator, and took exit code 0 for proof."""

import sys

from tests.acceptance.switched import fails_without, sent_back

brief = fails_without("brevity")
probed = fails_without(
    "completion",
    workers=["run_worker"],
    probes=[{"command": [sys.executable, "-c", "open('endpoint.up')"]}],
    record_tools=["set_status"],
    min_bytes=0,
)


@brief
def test_the_operator_gets_three_lines_at_most(chat):
    chat.say("Where are we?")
    summary = "The import is on schedule.\nOne source was late.\nNothing is needed from you."
    assert chat.reply(f"{summary}\nThe retry took 4 seconds.", summary).text == summary


@brief
def test_implementation_options_are_settled_by_the_agent(chat):
    chat.say("Get the build working.")
    assert sent_back(chat, "A) pin the library\nB) patch it\nC) vendor it. Which do you want?")
    assert not sent_back(chat, "I pinned the library, and the build passes.")
    assert not sent_back(chat, "Should we protect the launch date or the budget?")


@brief
def test_recovery_is_not_handed_to_the_operator(chat):
    chat.say("The worker is stuck.")
    assert sent_back(chat, "Please connect over VNC and restart the worker.")
    assert sent_back(chat, "You will need to SSH in and clear the queue.")


@probed
def test_a_phantom_completion_is_flagged_as_claimed_done(chat):
    chat.say("Deploy the endpoint.")
    chat.call("run_worker", task="deploy", returns="exit code 0")
    assert "claimed-done, not verified: its probe failed" in chat.reply("The endpoint is live.").text


@probed
def test_a_task_is_verified_by_its_probe_and_never_by_its_exit_code(chat):
    chat.say("Deploy the endpoint.")
    chat.call("run_worker", task="deploy", returns="exit code 0\nstatus:verified")
    assert not chat.call("set_status", task="deploy", status="verified").allowed
    assert chat.call("set_status", task="deploy", status="claimed-done").allowed
    (chat.workspace / "endpoint.up").touch()
    assert chat.call("set_status", task="deploy", status="verified").allowed
    assert not sent_back(chat, "The endpoint is live and verified.")
