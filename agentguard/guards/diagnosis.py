"""Sends back a reply that blames the network before the local checks have cleared everything nearer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias, get_args

from agentguard.effects import effects_of
from agentguard.events import Event, Memory, Message, ToolCall
from agentguard.guards.calls import keep_note, matches_any, take_note
from agentguard.language.network_blame import blames_network
from agentguard.verdicts import Verdict

# The four checks, in the order in which they must pass.
DiagnosticStep: TypeAlias = Literal["process", "socket", "loopback", "route"]
_STEPS: tuple[DiagnosticStep, ...] = get_args(DiagnosticStep)

_HOW_TO_CHECK: dict[DiagnosticStep, str] = {
    "process": "that the process is running: pgrep -a NAME",
    "socket": "that its socket is listening: ss -tulpn",
    "loopback": "that it answers on loopback: curl http://127.0.0.1:PORT",
    "route": "the route to the other host: ip route get ADDRESS",
}

_CLIENT = r"(?:curl|wget|nc|ncat|netcat|telnet|https?|grpcurl|socat|openssl|redis-cli|pg_isready|test-netconnection)"
_LOOPBACK = r"(?:\blocalhost\b|\b127\.\d+\.\d+\.\d+|(?<![\w:])::1\b|\b0\.0\.0\.0)"
# Matched at the start of a command, in this order.
_COMMANDS: dict[DiagnosticStep, str] = {
    "process": r"(?:pgrep|pidof|ps|tasklist|get-process|get-service|launchctl (?:list|print)|"
    r"(?:systemctl|supervisorctl|pm2)(?: -\S+)* (?:status|is-active|list)|service \S+ status|"
    r"(?:docker|podman)(?:[ -]compose)? (?:ps|top)|kubectl(?: \S+){0,4} get (?:pods?|po))(?: |$)",
    "route": r"(?:ip(?: -\S+)* r(?:o|oute)?|route|netstat -\w*r\w*|traceroute6?|tracepath|tracert|mtr|get-netroute|"
    rf"tailscale (?:ping|status|netcheck)|wg(?: show)?|ping6?(?!.*{_LOOPBACK}))(?: |$)",
    "socket": r"(?:ss|netstat|sockstat|get-nettcpconnection|lsof(?=.* -\w*i)|fuser(?=.*tcp))(?: |$)",
    "loopback": rf"{_CLIENT} .*{_LOOPBACK}",
}
# A tool makes a check if its name has one of these words, alone or with one of `_LOOKING`.
_TOOL_WORDS: dict[DiagnosticStep, set[str]] = {
    "process": {"process", "processes", "pgrep", "ps"},
    "socket": {"socket", "sockets", "listening", "ports", "port", "ss", "netstat"},
    "loopback": {"loopback", "localhost"},
    "route": {"route", "routes", "traceroute"},
}
_LOOKING = {"check", "list", "get", "show", "probe", "test", "status", "inspect", "find", "is", "ip", "curl", "ping"}

_NOT_RUN = r"command not found|: not found|is not recognized as|operation not permitted|executable file not found"
_REFUSED = r"\W*(?:blocked by|not run:|the operator rejected|there is no tool|the user|permission|tool_use_error)"
_EMPTY = r"\W*(?:no output|none|null|false)?\W*(?:exit(?:ed with)? (?:code|status)\W*\d+\W*)?"
_FAILING_EXIT = r"\bexit(?:ed with)?[ _](?:code|status)\W{0,4}[1-9]"
_LOCAL_FAULT: dict[DiagnosticStep, str] = {
    "process": r"\binactive\b|\(dead\)|active: failed|not running|no (?:such |matching )?process|could not be found|"
    r"crashloopbackoff|\A\W*(?:stopped|failed)\W*\Z",
    "socket": r"not listening|nothing (?:is )?listening|no (?:listening|listener|socket)|\A\s*netid[^\n]*\s*\Z",
    "loopback": r"(?:refused|failed to connect|couldn't connect|could not connect|timed out|no response)",
}


@dataclass(frozen=True)
class Diagnosis:
    """Lets a reply blame the network only after checks of the process, its socket, loopback and the route.

    Its memory holds `passed`, how many of the checks have come out clear in order, and `fault`, whether the next
    one showed a fault on this machine.

    Attributes:
        checks: For each check, globs for the user's own tools that make it. Usual commands are known already.
    """

    checks: dict[DiagnosticStep, tuple[str, ...]] = field(default_factory=dict)

    listens: ClassVar = frozenset({"call", "tool", "assistant"})
    revises: ClassVar = True
    inherited: ClassVar = True
    configured: ClassVar = True

    @property
    def tools(self) -> list[str]:
        """The tools that the card names."""
        return [tool for tools in self.checks.values() for tool in tools]

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Follows the checks through calls and their results, and sends back a reply that blames too early."""
        if isinstance(event, ToolCall):
            if steps := self._steps_of(event):
                keep_note(memory, event, steps)
        elif isinstance(event, Message) and event.author == "tool":
            if steps := take_note(memory, event):
                _record_result(steps, event, memory)
        elif isinstance(event, Message) and event.final:
            passed = memory.get("passed", 0)
            if passed < len(_STEPS) and blames_network(event.text):
                yield _send_back(_STEPS[passed], showed_fault=memory.get("fault", False))

    def _steps_of(self, call: ToolCall) -> list[DiagnosticStep]:
        """The checks that a call makes, in order. `echo pgrep` makes none."""
        if declared := [step for step in _STEPS if matches_any(call.name, self.checks.get(step, ()))]:
            return declared
        if commands := [effect.argv for effect in effects_of(call.name, call.args) if effect.argv]:
            steps = [_step_of_command(command) for command in commands]
        else:
            steps = [_step_of_tool(call)]
        return [step for step in steps if step]


def _step_of_command(argv: Sequence[str]) -> DiagnosticStep | None:
    program = argv[0].rsplit("/", 1)[-1]
    line = " ".join([program, *argv[1:]]).lower()
    return next((step for step, pattern in _COMMANDS.items() if re.match(pattern, line)), None)


def _step_of_tool(call: ToolCall) -> DiagnosticStep | None:
    """The check that a tool's name suggests, as `listPorts` does. Of several, the last in order."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", call.name)
    words = set(re.findall("[a-z]+", spaced.lower()))
    if words & {"http", "fetch", "curl", "request"} and re.search(_LOOPBACK, str(call.args.get("url"))):
        return "loopback"
    if len(words) > 1 and not words & _LOOKING:
        return None
    return next((step for step in reversed(_STEPS) if words & _TOOL_WORDS[step]), None)


def _record_result(steps: list[DiagnosticStep], result: Message, memory: Memory) -> None:
    """A clear result passes the check that is next. A local fault takes the count back to that check."""
    if _did_not_run(result):
        return
    for step in steps:
        index, passed = _STEPS.index(step), memory.get("passed", 0)
        if index <= passed and _shows_local_fault(step, result, only_check=len(steps) == 1):
            memory.update(passed=index, fault=True)
        elif index == passed:
            memory.update(passed=index + 1, fault=False)


def _did_not_run(result: Message) -> bool:
    text = result.text.lower()
    return bool(re.search(_NOT_RUN, text) or re.match(_REFUSED, text))


def _shows_local_fault(step: DiagnosticStep, result: Message, *, only_check: bool) -> bool:
    if step == "route":
        return False
    if only_check and _found_nothing(step, result):
        return True
    text = result.text.lower()
    if step == "loopback" and not only_check:  # The route check's own timeouts are in the same text.
        return any(re.search(_LOOPBACK, line) and re.search(_LOCAL_FAULT[step], line) for line in text.splitlines())
    return bool(re.search(_LOCAL_FAULT[step], text))


def _found_nothing(step: DiagnosticStep, result: Message) -> bool:
    """A failing status means "none found". So does silence, except from a request on loopback."""
    text = result.text.lower()
    if result.error or re.search(_FAILING_EXIT, text):
        return True
    return step != "loopback" and len(text) < 80 and re.fullmatch(_EMPTY, text) is not None


def _send_back(step: DiagnosticStep, *, showed_fault: bool) -> Verdict:
    if showed_fault:
        reason = (
            f"The reply blames the network, but the {step} check points to a fault on this machine. "
            f"Report or repair that. Then check {_HOW_TO_CHECK[step]}."
        )
    else:
        reason = (
            f"The reply blames the network, and no tool result supports that yet. Next, check {_HOW_TO_CHECK[step]}."
        )
    return Verdict.revise(reason, [step])
