"""Runs the guards on an event, decides whose verdict takes effect, and logs each fire.

Live agents and replay share this, so every rule about verdicts is written here and nowhere else.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from agentguard.config.cards import EVENT_KINDS, Card
from agentguard.config.switches import Mode
from agentguard.errors import InputError, Unavailable
from agentguard.events import Command, Event, Memory, Message, ToolCall, copy_memory
from agentguard.fires import Fire, make_fire
from agentguard.support import limits
from agentguard.verdicts import Action, Verdict
from agentguard.world import World, is_past

# By card: its verdicts on one event. A card that is absent has not checked the event yet.
Verdicts: TypeAlias = dict[str, list[Verdict]]
# By card: its memory of one session.
Memories: TypeAlias = dict[str, Memory]

# In a gate's memory while it has failed to read the operator's last message. The value is the cause.
_UNREAD = "$fault"


class Ruling(NamedTuple):
    """A verdict that takes effect, because its card is on."""

    card: Card
    verdict: Verdict


class Engine:
    """A fixed set of cards, each on or in shadow. When a card or a mode changes, a new engine is made.

    Args:
        cards: The cards. Those that are off are left out.
        modes: Each card's mode, by name, and that of any rule which is not simply on, as `CARD.RULE`.
        log: Called with each fire.
        world: The look-ups that the guards were built with.

    Attributes:
        cards: The cards that run, by name.
        cards_on: Those of them whose verdicts take effect.
        listeners: The cards that listen to each author, and to "call".
        message_readers: The names of the cards that need a session's messages, and not only the call at hand.
        revises: Whether a card that is on may send a reply back.
        rechecks: By name, the re-check of each card that is on and has one.
        unevaluated: By card and cause, the events that replay could not check for want of a live look-up.
    """

    def __init__(self, cards: Iterable[Card], modes: Mapping[str, Mode], log: Callable[[Fire], None], world: World):
        running = [card for card in cards if modes[card.name] != "off"]
        self.modes = modes
        self.cards = {card.name: card for card in running}
        self.cards_on = [card for card in running if modes[card.name] == "on"]
        self.listeners = {kind: [card for card in running if kind in card.listens] for kind in EVENT_KINDS}
        self.message_readers = [card.name for card in running if card.remembers or card.listens - {"call"}]
        self.revises = any(card.revises for card in self.cards_on)
        self.rechecks = {card.name: card.recheck for card in self.cards_on if card.recheck}
        self.unevaluated: Counter[tuple[str, str]] = Counter()
        self._log = log
        self._world = world

    def audience(self, event: Message | Command) -> list[Card]:
        """The cards that are shown this message or command."""
        if isinstance(event, Command):
            return [card for card in self.cards.values() if card.name == event.card]
        if event.refines:  # Advice has had its say on the first transcription.
            return [card for card in self.listeners[event.author] if card.gate]
        return self.listeners[event.author]

    def check_message(
        self, event: Message | Command, memories: Memories, only: Collection[str] | None = None
    ) -> Verdicts:
        """Shows a message or a command to its audience, or `only` to the cards named, and returns their verdicts."""
        return {
            card.name: self._run(card, event, memories)
            for card in self.audience(event)
            if only is None or card.name in only
        }

    def check_call(
        self, call: ToolCall, memories: Memories, verdicts: Verdicts, only: Collection[str] | None = None
    ) -> ToolCall:
        """Shows a call to the cards that are not in `verdicts` yet, or `only` to those named, and adds theirs to it.

        Returns:
            The call with any rewrite applied. Without one, it is the same object.
        """
        cards = [card for card in self.listeners["call"] if only is None or card.name in only]
        try:
            limits.check_nested(call.args)
        except InputError as error:
            verdicts.update({card.name: [_failure(card, call, str(error))] for card in cards})
            return call
        for card in cards:
            if card.name in verdicts:
                continue
            verdicts[card.name] = self._run(card, call, memories)
            if rewrites := self._rewrites(card.name, verdicts):
                call = replace(call, args=rewrites[-1].args or {})
                self._withdraw_others(card.name, call, memories, verdicts)
                return self.check_call(call, memories, verdicts, only)
        return call

    def remember_call(self, call: ToolCall, memories: Memories, only: Collection[str] | None = None) -> None:
        """Shows a call of the past to the cards that remember, so that they can pair it with its result."""
        names = [card.name for card in self.listeners["call"] if card.remembers and (only is None or card.name in only)]
        self.check_call(call, memories, {}, names)

    def rulings(self, verdicts: Verdicts, action: Action) -> list[Ruling]:
        """The verdicts with this action, from cards that are on."""
        return [
            Ruling(self.cards[name], verdict)
            for name, given in verdicts.items()
            for verdict in given
            if verdict.action == action and self.mode_of(name, verdict) == "on"
        ]

    def mode_of(self, name: str, verdict: Verdict) -> Mode:
        """The mode in which a card gave a verdict. One of its rules may be switched lower than the card."""
        card = self.cards.get(name)
        if card is None:  # Switched off since it gave it.
            return "off"
        rules_mode = self.modes.get(f"{name}.{verdict.terms[0]}", "on") if card.parts and verdict.terms else "on"
        return self.modes[name] if rules_mode == "on" else rules_mode

    def strictest(self, verdicts: Verdicts) -> list[Ruling]:
        """What stops a call: the blocks, or if there is none, the holds."""
        return self.rulings(verdicts, "block") or self.rulings(verdicts, "hold")

    def wait_seconds(self, calls: Iterable[Verdicts]) -> float:
        """How long one reply's calls wait, given each one's verdicts: the longest wait of any that is not blocked."""
        waits = [
            ruling.verdict.seconds
            for verdicts in calls
            for ruling in self.rulings(verdicts, "wait")
            if not self.rulings(verdicts, "block")
        ]
        return max(waits, default=0)

    def inherited_memories(self, parent: Memories) -> Memories:
        """What a sub-agent starts with: a copy of its parent's memory, for each card that hands its memory down."""
        return {name: copy_memory(parent.get(name, {})) for name, card in self.cards.items() if card.inherited}

    def hand_back(self, parent: Memories, child: Memories) -> None:
        """Adds to a parent's memories what its sub-agent has learnt. Doing so twice changes nothing more."""
        for name, card in self.cards.items():
            if card.take_back and name in child:
                card.take_back(parent.setdefault(name, {}), child[name])

    def log_fires(self, event: Event, verdicts: Verdicts, logged: list[str] | None = None) -> None:
        """Logs a fire for each verdict. For an event that may be checked again, `logged` collects the ids written."""
        if logged is None:
            logged = []
        for name, given in verdicts.items():
            for verdict in given:
                if (mode := self.mode_of(name, verdict)) == "off":
                    continue
                fire = make_fire(self.cards[name], mode, event, verdict)
                if fire.id not in logged:
                    logged.append(fire.id)
                    self._log(fire)

    def _rewrites(self, name: str, verdicts: Verdicts) -> list[Verdict]:
        if self.modes.get(name) != "on":
            return []
        return [verdict for verdict in verdicts[name] if verdict.action == "rewrite"]

    def _withdraw_others(self, rewriter: str, call: ToolCall, memories: Memories, verdicts: Verdicts) -> None:
        """Drops the verdicts on arguments that will no longer run. No card rewrites twice, so checking ends."""
        for name in [name for name in verdicts if name != rewriter]:
            if rewrites := self._rewrites(name, verdicts):
                again = self._run(self.cards[name], call, memories)
                verdicts[name] = rewrites + [verdict for verdict in again if verdict.action != "rewrite"]
            else:
                del verdicts[name]

    def _run(self, card: Card, event: Event, memories: Memories) -> list[Verdict]:
        """One guard's verdicts on one event. An error in the guard becomes a verdict too."""
        memory = memories.setdefault(card.name, {})
        if _UNREAD in memory and isinstance(event, ToolCall):
            return [_failure(card, event, f"it could not read the operator's last message ({memory[_UNREAD]})")]
        if _UNREAD in memory and _is_operators(event):
            del memory[_UNREAD]
        if card.speaker == "customer" and isinstance(event, Message) and event.speaker is None:
            event = replace(event, speaker="customer")
        verdicts: list[Verdict] = []
        try:
            if isinstance(event, Message):
                limits.check_message(event.text)
            for verdict in card.guard.check(event, memory) or ():
                if not isinstance(verdict, Verdict):
                    raise TypeError(f"check() gave {type(verdict).__name__}, not a Verdict")
                verdicts.append(verdict)
        except Exception as error:
            verdicts += self._on_error(card, event, memory, error)
        return verdicts

    def _on_error(self, card: Card, event: Event, memory: Memory, error: Exception) -> list[Verdict]:
        if isinstance(error, Unavailable) and not self._world.live:
            if not is_past():  # History that only builds memory is not part of what a replay reports.
                self.unevaluated[card.name, str(error)] += 1
            return []
        cause = str(error)
        if not isinstance(error, InputError | Unavailable):
            cause = f"{type(error).__name__}: {cause}"
        if card.gate and card.remembers and _is_operators(event):
            memory[_UNREAD] = cause  # It may have missed a prohibition.
        return [_failure(card, event, cause)]


def _is_operators(event: Event) -> bool:
    return isinstance(event, Message) and event.author == "operator"


def _failure(card: Card, event: Event, cause: str) -> Verdict:
    """The verdict for a guard that could not do its job. A gate fails closed; advice is skipped."""
    reason = f"{card.name} could not check this: {cause}"
    if card.gate and isinstance(event, ToolCall):
        return Verdict.block(f"{reason}. Tell the operator.", ["error"])
    is_reply = isinstance(event, Message) and event.author == "assistant" and event.final
    if card.gate and card.revises and is_reply:
        return Verdict.revise(reason, ["error"])
    return Verdict("error", reason, ("error",))
