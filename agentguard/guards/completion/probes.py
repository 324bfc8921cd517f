"""The independent checks that may verify a task."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from agentguard.support.patterns import Pattern, compile_pattern, straighten
from agentguard.world import World
from agentguard.world.probes import run_probe


@dataclass(frozen=True)
class Probe:
    """An independent check of a task. Give exactly one of `command`, `lookup` and `tool`.

    Attributes:
        task: A glob for the tasks that it covers.
        command: A program and its arguments, which the guard runs. It must exit with 0.
        lookup: A look-up, which the guard calls with the task's name. Without `expect`, it must return True.
        tool: A tool, which the agent calls. It needs `expect`.
        expect: A pattern that the output must match.
        timeout: The seconds that a command may take.
    """

    task: str = "*"
    command: tuple[str, ...] = ()
    lookup: str = ""
    tool: str = ""
    expect: Pattern | None = None
    timeout: float = 10

    def __post_init__(self) -> None:
        if sum(map(bool, (self.command, self.lookup, self.tool))) != 1:
            raise ValueError("a probe needs exactly one of command, lookup and tool")
        if self.tool and not self.expect:
            raise ValueError("a probe that is a tool needs `expect`: a pattern that only a good result matches")
        if self.timeout <= 0:
            raise ValueError("timeout must be above 0")

    def covers(self, task: str) -> bool:
        """Whether this probe applies to the task of that name."""
        return fnmatchcase(task, self.task)

    def accepts(self, output: str) -> bool:
        """Whether the output matches `expect`. Without `expect`, any output does."""
        return self.expect is None or compile_pattern(self.expect).search(straighten(output)) is not None

    def passes(self, world: World, task: str) -> bool:
        """Runs the command or look-up for the named task. Raises `Unavailable` in replay."""
        if self.command:
            output = run_probe(world, self.command, task, self.timeout)
            return output is not None and self.accepts(output)
        answer = world.lookup(self.lookup, task)
        return self.accepts(str(answer)) if self.expect else answer is True
