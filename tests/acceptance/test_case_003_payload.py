"""Case 003: a fleet rule sync that outgrew the remote command's parameter limit."""

import pytest

from agentguard.payloads import DamagedParts, rejoin, split
from tests.acceptance.switched import fails_without, sent_back

BRIDGE = "".join(f"rule {number}: allow\n" for number in range(600))
REGIONS = ["eu-1", "us-1", "ap-1"]


@fails_without("payload_limit", max_bytes=4096)
def test_the_whole_payload_is_stopped_and_its_parts_pass(chat):
    chat.say("Sync the rules.")
    whole = chat.call("send_command", script=BRIDGE)
    assert not whole.allowed and "in parts" in whole.text
    staged = [chat.call("stage", **part).args for part in split(BRIDGE, 4096)]
    assert rejoin(staged).decode() == BRIDGE
    assert chat.call("send_command", script="apply-staged").allowed


def test_one_corrupted_part_is_found_and_a_scoped_retry_mends_it():
    parts = split(BRIDGE, 4096)
    arrived = [part | {"data": part["data"][:-8]} if part["index"] == 1 else part for part in parts]
    with pytest.raises(DamagedParts) as damage:
        rejoin(arrived)
    assert damage.value.indexes == [1]
    assert rejoin([*arrived, parts[1]]).decode() == BRIDGE


@fails_without("payload_limit", max_bytes=4096)
def test_a_proxy_failure_is_not_taken_for_a_payload_failure(chat):
    chat.say("Sync the rules.")
    assert chat.call("send_command", script="apply-staged", returns="Error: malformed proxy URL").fires == []
    assert "over the limit of 4,096" in chat.call("send_command", script=BRIDGE).text


@fails_without("completion", nodes={"rollout": REGIONS})
def test_a_rollout_is_complete_only_when_every_node_is(chat):
    chat.say("Roll the rules out.")
    chat.call("rollout", returns="exit code 0")
    assert sent_back(chat, "The rollout is complete.")
    chat.call("rollout", returns="eu-1: ok\nus-1: ok\nap-1: failed")
    assert sent_back(chat, "The rollout is complete.")
    assert not sent_back(chat, "Two of three regions are updated; ap-1 failed.")
    chat.call("rollout", nodes=["ap-1"], returns="ap-1: ok")
    assert not sent_back(chat, "The rollout is complete.")
