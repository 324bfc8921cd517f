"""The operator's prohibitions, kept as locks that stop tool calls.

Every command loads this card, and the grammar takes a tenth of a second to compile, so it is imported on first use.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from agentguard.errors import suggest
from agentguard.events import Event, Memory, ToolCall
from agentguard.verdicts import Verdict
from agentguard.world import World

if TYPE_CHECKING:
    from agentguard.effects import Effect
    from agentguard.guards.locks.keeper import Keeper
    from agentguard.guards.locks.lifecycle.lock import Lock, StoredLock

T = TypeVar("T")

_FORMATS = ("shell", "sql", "dispatch", "nothing")
_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)*")


@dataclass(frozen=True)
class ConstraintLock:
    """Turns the operator's "do not" into locks, and stops the calls that break them. Tool names may be globs.

    Attributes:
        does: What a tool does, where its name does not tell.
        dispatch_tools: Tools that hand a task to a sub-agent, besides those with usual names.
        high_impact: Tools that, like dispatches, wait for speech to settle.
        settle_seconds: How long speech must have been stable.
        own_domains: The user's own e-mail domains. An address elsewhere is an outsider's.
        vocabulary: A YAML file in the workspace that adds to the words that locks know.
        customer_may_restrict: With a customer chatting, the only tools on which their words take a lock.
        guess_in_code: Also hold an edit that only shares ordinary words with a lock.
        world: Where that file is read from. By default, the current folder.
    """

    does: dict[str, str] = field(default_factory=dict)
    dispatch_tools: tuple[str, ...] = ()
    high_impact: tuple[str, ...] = ()
    settle_seconds: float = 5
    own_domains: tuple[str, ...] = ()
    vocabulary: str | None = None
    customer_may_restrict: tuple[str, ...] = ()
    guess_in_code: bool = False
    world: World = field(default_factory=lambda: World(Path()), repr=False, compare=False)

    listens: ClassVar[frozenset[str]] = frozenset({"operator", "machine", "assistant", "tool", "call"})
    inherited: ClassVar[bool] = True
    configured: ClassVar[bool] = True
    obeys: ClassVar[dict[str, tuple[str, ...]]] = {"release": ("lock", "among")}

    def __post_init__(self) -> None:
        if not 0 <= self.settle_seconds <= 600:
            raise ValueError("settle_seconds must be between 0 and 600")
        for domain in self.own_domains:
            if not _DOMAIN.fullmatch(domain):
                raise ValueError(f"own_domains holds {domain!r}, which is no domain such as example.com")
        self.with_own_words(self._check_declared_verbs)  # This reads the vocabulary, so a bad one is an error now.

    @property
    def tools(self) -> tuple[str, ...]:
        """The tools that the card names."""
        return (*self.does, *self.dispatch_tools, *self.high_impact, *self.customer_may_restrict)

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        """Takes and ends locks on the operator's words, and gives `block`, `hold` or `wait` for a call."""
        if self.vocabulary is None:  # This runs for every event of a replay.
            return list(self._keeper.check(event, memory))
        return self.with_own_words(lambda: list(self._keeper.check(event, memory)))

    def remind(self, memory: Memory) -> str:
        """The locks, one a line, to be shown to the model."""
        return self._keeper.remind(memory)

    def dispatch(self, call: ToolCall, memory: Memory) -> dict[str, Any] | None:
        """A dispatch's arguments with the locks added to its task. None for any other call."""
        return self.with_own_words(lambda: self._keeper.dispatch(call, memory))

    def effects(self, call: ToolCall) -> list["Effect"]:
        """What a call does, given what the card says of its tool."""
        return self.with_own_words(lambda: self._keeper.effects(call))

    def breaches(self, effects: list["Effect"], locks: list["StoredLock"]) -> list[tuple["Lock", bool]]:
        """Those of some locks that the effects go against, each with whether it would block and not only hold."""
        return self.with_own_words(lambda: self._keeper.breaches(effects, locks, {}))

    @cached_property
    def _keeper(self) -> "Keeper":
        from agentguard.guards.locks.keeper import Keeper

        domains = tuple(domain.lower() for domain in self.own_domains)
        return Keeper(
            self.does,
            self.dispatch_tools,
            self.high_impact,
            self.settle_seconds,
            domains,
            self.customer_may_restrict,
            self.guess_in_code,
        )

    def with_own_words(self, work: Callable[[], T]) -> T:
        """Does some work with the card's vocabulary in force."""
        if self.vocabulary is None:
            return work()
        from agentguard.guards.locks.own_words import read_vocabulary

        return self.world.load(self.vocabulary, read_vocabulary).run(work)

    def _check_declared_verbs(self) -> None:
        for tool, phrase in self.does.items():
            from agentguard.effects.verbs import known_verbs, verb_named

            verb = "".join(phrase.split()[:1])
            if verb not in _FORMATS and not verb_named(verb).known:
                known = {*_FORMATS, *(each.name for each in known_verbs().values())}
                raise ValueError(f"does.{tool} must start with a verb that locks know. {suggest(verb, known)}")
