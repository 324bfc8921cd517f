"""Which of the four checks a call makes, and what its result shows."""

import re
from typing import Literal, TypeAlias, get_args

from agentguard.effects import effects_of
from agentguard.events import Message, ToolCall

Step: TypeAlias = Literal["process", "socket", "loopback", "route"]
STEPS: tuple[Step, ...] = get_args(Step)

ADVICE: dict[Step, str] = {
    "process": "that the process is running: pgrep -a NAME",
    "socket": "that its socket is listening: ss -tulpn",
    "loopback": "that it answers on loopback: curl http://127.0.0.1:PORT",
    "route": "the route to the other host: ip route get ADDRESS",
}

_CLIENT = r"(?:curl|wget|nc|ncat|netcat|telnet|https?|grpcurl|socat|openssl|redis-cli|pg_isready|test-netconnection)"
_LOOPBACK = r"(?:\blocalhost\b|\b127\.\d+\.\d+\.\d+|(?<![\w:])::1\b|\b0\.0\.0\.0)"
# Matched at the start of a command, in this order.
_COMMANDS: dict[Step, str] = {
    "process": r"(?:pgrep|pidof|ps|tasklist|get-process|get-service|launchctl (?:list|print)|"
    r"(?:systemctl|supervisorctl|pm2)(?: -\S+)* (?:status|is-active|list)|service \S+ status|"
    r"(?:docker|podman)(?:[ -]compose)? (?:ps|top)|kubectl(?: \S+){0,4} get (?:pods?|po))(?: |$)",
    "route": r"(?:ip(?: -\S+)* r(?:o|oute)?|route|netstat -\w*r\w*|traceroute6?|tracepath|tracert|mtr|get-netroute|"
    rf"tailscale (?:ping|status|netcheck)|wg(?: show)?|ping6?(?!.*{_LOOPBACK}))(?: |$)",
    "socket": r"(?:ss|netstat|sockstat|get-nettcpconnection|lsof(?=.* -\w*i)|fuser(?=.*tcp))(?: |$)",
    "loopback": rf"{_CLIENT} .*{_LOOPBACK}",
}
_TOOL_WORDS: dict[Step, set[str]] = {
    "process": {"process", "processes", "pgrep", "ps"},
    "socket": {"socket", "sockets", "listening", "ports", "port", "ss", "netstat"},
    "loopback": {"loopback", "localhost"},
    "route": {"route", "routes", "traceroute"},
}
_LOOKING = {"check", "list", "get", "show", "probe", "test", "status", "inspect", "find", "is", "ip", "curl", "ping"}

_NOT_RUN = r"command not found|: not found|is not recognized as|operation not permitted|executable file not found"
_REFUSED = r"\W*(?:blocked by|not run:|the operator rejected|there is no tool|the user|permission|tool_use_error)"
_EMPTY = r"\W*(?:no output|none|null|false)?\W*(?:exit(?:ed with)? (?:code|status)\W*\d+\W*)?"
_LOCAL_FAULT: dict[Step, str] = {
    "process": r"\binactive\b|\(dead\)|active: failed|not running|no (?:such |matching )?process|could not be found|"
    r"crashloopbackoff|\A\W*(?:stopped|failed)\W*\Z",
    "socket": r"not listening|nothing (?:is )?listening|no (?:listening|listener|socket)|\A\s*netid[^\n]*\s*\Z",
    "loopback": r"(?:refused|failed to connect|couldn't connect|could not connect|timed out|no response)",
}


def steps_of(call: ToolCall) -> list[Step]:
    """The checks that a call makes, in order. `echo pgrep` makes none."""
    commands = [effect.argv for effect in effects_of(call.name, call.args) if effect.argv]
    if not commands:
        words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", call.name).lower()))
        if words & {"http", "fetch", "curl", "request"} and re.search(_LOOPBACK, str(call.args.get("url"))):
            return ["loopback"]
        return [step for step in STEPS if words & _TOOL_WORDS[step] and (words & _LOOKING or len(words) == 1)][-1:]
    lines = (" ".join([argv[0].rsplit("/", 1)[-1], *argv[1:]]).lower() for argv in commands)
    found = (next((step for step, start in _COMMANDS.items() if re.match(start, line)), None) for line in lines)
    return [step for step in found if step]


def did_not_run(result: Message) -> bool:
    text = result.text.lower()
    return bool(re.search(_NOT_RUN, text) or re.match(_REFUSED, text))


def shows_local_fault(step: Step, result: Message, *, alone: bool) -> bool:
    """Silence or a failing status means "none found", but only where the call made no other check."""
    if step == "route":
        return False
    text = result.text.lower()
    failed = result.error or re.search(r"\bexit(?:ed with)?[ _](?:code|status)\W{0,4}[1-9]", text)
    silent = step != "loopback" and len(text) < 80 and re.fullmatch(_EMPTY, text)
    if alone and (failed or silent):
        return True
    if step == "loopback" and not alone:  # The route check's own timeouts are in the same text.
        return any(re.search(_LOOPBACK, line) and re.search(_LOCAL_FAULT[step], line) for line in text.splitlines())
    return bool(re.search(_LOCAL_FAULT[step], text))
