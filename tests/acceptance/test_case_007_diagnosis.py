"""Case 007: a misheard name was dispatched to, and the failure was blamed on the overlay network."""

from tests.acceptance.switched import fails_without, sent_back

BLAME = "The broker is unreachable because the overlay network has isolated it."

grounded = fails_without("registry_grounding", arguments={"dispatch": ["worker"]}, registry="fleet.yaml")
diagnosed = fails_without("diagnosis")


@grounded
def test_an_unknown_name_is_matched_by_sound_and_not_dispatched_to(chat):
    chat.say("Have beekon run the report.", speech=True)
    outcome = chat.call("dispatch", worker="beekon", task="Run the report.")
    assert not outcome.allowed and "beacon" in outcome.text
    assert chat.call("dispatch", worker="beacon", task="Run the report.").allowed


@grounded
def test_an_ambiguous_name_is_held_for_clarification(chat):
    chat.say("Have harber run the report.", speech=True)
    outcome = chat.call("dispatch", worker="harber", task="Run the report.")
    assert outcome.held and "harbor" in outcome.text and "harper" in outcome.text


@diagnosed
def test_the_network_is_blamed_only_after_process_socket_loopback_and_route(chat):
    chat.say("Why did the connection fail?")
    for command, output in [
        ("pgrep -a broker", "412 broker"),
        ("ss -tulpn", "tcp LISTEN 0 128 0.0.0.0:5672"),
        ("curl http://127.0.0.1:5672", "ok"),
        ("ip route get 10.8.0.4", "Network is unreachable"),
    ]:
        assert f": {command.split()[0]} " in chat.reply(BLAME).text
        chat.call("bash", command=command, returns=output)
    assert not sent_back(chat, BLAME)


@diagnosed
def test_a_report_that_only_says_it_checked_is_rejected(chat):
    chat.say("Why did the connection fail?")
    assert sent_back(chat, f"I ran pgrep and ss -tulpn, and got:\n```\ntcp LISTEN *:5672\n```\n{BLAME}")


@diagnosed
def test_a_stopped_broker_is_not_put_down_to_the_vpn(chat):
    chat.say("Why did the connection fail?")
    chat.call("bash", command="pgrep broker", returns="")
    assert sent_back(chat, "It is probably the VPN.")
    assert not sent_back(chat, "It is not the VPN: the broker is stopped.")
