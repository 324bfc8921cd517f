import pytest

BLAME = "The VPN is down."
CLEAR = [
    ("pgrep -a broker", "412 broker"),
    ("sudo ss -tulpn | grep 5672", "tcp LISTEN 0 128 *:5672"),
    ("curl -s http://127.0.0.1:5672/health", "ok"),
    ("ip route get 10.0.0.9", "RTNETLINK answers: Network is unreachable"),
]


@pytest.fixture
def chat(chat):
    chat.switch("diagnosis", "on")
    chat.say("Why can't the worker reach the broker?")
    return chat


def run(chat, checks):
    for command, output in checks:
        chat.call("bash", command=command, returns=output)


def next_check(chat):
    return next((fire.terms[0] for fire in chat.reply(BLAME, "I do not know yet.").fires), None)


def test_each_check_leads_to_the_next_and_evidence_outlives_a_summary(chat):
    asked = []
    for check in CLEAR:
        asked.append(next_check(chat))
        run(chat, [check])
        chat.summarise()
    assert asked == ["process", "socket", "loopback", "route"]
    assert next_check(chat) is None


def test_checks_count_only_in_order(chat):
    run(chat, CLEAR[::-1])
    assert next_check(chat) == "socket"


def test_one_command_can_make_all_four(chat):
    run(chat, [("; ".join(command for command, _ in CLEAR), "\n".join(output for _, output in CLEAR))])
    assert next_check(chat) is None


@pytest.mark.parametrize(
    "check",
    [("echo pgrep broker", "pgrep broker"), ("cat ps.txt", "412 broker"), ("pgrep broker", "sh: pgrep: not found")],
)
def test_a_check_that_did_not_run_is_no_evidence(chat, check):
    run(chat, [check])
    assert next_check(chat) == "process"


def test_a_refused_check_is_no_evidence(chat):
    chat.card("payload_limit", max_bytes=5)
    run(chat, CLEAR)
    assert next_check(chat) == "process"


@pytest.mark.parametrize(("index", "output"), [(0, ""), (1, "exit code 1"), (2, "curl: (7) Connection refused")])
def test_a_local_fault_is_not_evidence_against_the_network(chat, index, output):
    run(chat, [(command, output if at == index else clear) for at, (command, clear) in enumerate(CLEAR)])
    assert "a fault on this machine" in chat.reply(BLAME).text


def test_tools_count_by_their_names_or_by_the_card(chat):
    chat.card("diagnosis", checks={"route": ["trace_host"]})
    for tool in ("check_process", "list_sockets", "probe_loopback"):
        chat.call(tool)
    chat.call("process_order")
    assert next_check(chat) == "route"
    chat.call("trace_host")
    assert next_check(chat) is None
