"""Runs the guards on an event, decides whose verdict takes effect, and records each fire."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from agentguard.config.cards import EVERYTHING, Card
from agentguard.config.switches import Mode
from agentguard.errors import InputError, Unavailable
from agentguard.events import Command, Event, Memory, Message, ToolCall
from agentguard.fires import Fire, make_fire
from agentguard.support import limits
from agentguard.verdicts import Verdict
from agentguard.world import World

# Each card's verdicts on one event. A card that is absent has not judged it yet.
Found: TypeAlias = dict[str, list[Verdict]]

_FAULT = "$fault"


class Ruling(NamedTuple):
    """A verdict that takes effect."""

    card: Card
    verdict: Verdict


class Engine:
    """A fixed set of cards, each on or in shadow."""

    def __init__(self, cards: Iterable[Card], modes: Mapping[str, Mode], log: Callable[[Fire], None], world: World):
        self.cards = {card.name: card for card in cards if modes[card.name] != "off"}
        self.modes = modes
        self.on = [card for card in self.cards.values() if modes[card.name] == "on"]
        self.listeners = {kind: [c for c in self.cards.values() if kind in c.listens] for kind in EVERYTHING}
        # The cards that need the messages, rather than only the call at hand.
        self.readers = [name for name, card in self.cards.items() if card.remembers or card.listens - {"call"}]
        self.unevaluated: Counter[tuple[str, str]] = Counter()  # By card and cause.
        self._log = log
        self._world = world

    def hear(self, event: Message | Command, memories: dict[str, Memory], only: Iterable[str] | None = None) -> Found:
        """Shows a message or command to the cards that listen to it."""
        if isinstance(event, Command):
            cards = [self.cards[event.card]] if event.card in self.cards else []
        else:
            cards = self.listeners[event.author]
        return {
            card.name: self._run(card, event, memories.setdefault(card.name, {}))
            for card in cards
            if only is None or card.name in only
        }

    def weigh(
        self, call: ToolCall, memories: dict[str, Memory], found: Found, only: Iterable[str] | None = None
    ) -> ToolCall:
        """Adds to `found` the cards that have not judged the call, and returns it as rewritten."""
        cards = [card for card in self.listeners["call"] if only is None or card.name in only]
        try:
            limits.check_nested(call.args)
        except InputError as error:
            found.update({card.name: [_failure(card, call, str(error))] for card in cards})
            return call
        while card := next((card for card in cards if card.name not in found), None):
            found[card.name] = self._run(card, call, memories.setdefault(card.name, {}))
            for _, verdict in self.rulings({card.name: found[card.name]}, "rewrite"):
                call = replace(call, args=verdict.args or {})
            if self.rulings({card.name: found[card.name]}, "rewrite"):
                self._judge_again(call, memories, found, card)
        return call

    def _judge_again(self, call: ToolCall, memories: dict[str, Memory], found: Found, rewriter: Card) -> None:
        """The other cards judged arguments that will not run. Each rewrites at most once, so this ends."""
        for name in [name for name in found if name != rewriter.name]:
            if rewrites := [ruling.verdict for ruling in self.rulings({name: found[name]}, "rewrite")]:
                again = self._run(self.cards[name], call, memories[name])
                found[name] = rewrites + [verdict for verdict in again if verdict.action != "rewrite"]
            else:
                del found[name]

    def rulings(self, found: Found, action: str) -> list[Ruling]:
        """The verdicts with this action, from cards that are on."""
        return [
            Ruling(self.cards[name], verdict)
            for name, verdicts in found.items()
            for verdict in verdicts
            if verdict.action == action and self.modes.get(name) == "on"
        ]

    def strictest(self, found: Found) -> list[Ruling]:
        """What stops a call: the blocks, or failing those the holds."""
        return self.rulings(found, "block") or self.rulings(found, "hold")

    def record(self, event: Event, found: Found, logged: list[str] | None = None) -> None:
        """Logs the fires. Where an event is judged again, `logged` keeps the ids already written."""
        logged = [] if logged is None else logged
        for name, verdicts in found.items():
            for verdict in verdicts if name in self.cards else ():
                fire = make_fire(self.cards[name], self.modes[name], event, verdict)
                if fire.id not in logged:
                    logged.append(fire.id)
                    self._log(fire)

    def _run(self, card: Card, event: Event, memory: Memory) -> list[Verdict]:
        if _FAULT in memory:
            if isinstance(event, ToolCall):
                return [_failure(card, event, f"it could not read the operator's last message ({memory[_FAULT]})")]
            if isinstance(event, Message) and event.author == "operator":
                del memory[_FAULT]
        verdicts: list[Verdict] = []
        try:
            if isinstance(event, Message):
                limits.check_message(event.text)
            for verdict in card.guard.check(event, memory) or ():
                if not isinstance(verdict, Verdict):
                    raise TypeError(f"check() gave {type(verdict).__name__}, not a Verdict")
                verdicts.append(verdict)
        except Exception as error:
            if isinstance(error, Unavailable) and not self._world.live:
                self.unevaluated[card.name, str(error)] += 1
                return verdicts
            cause = str(error) if isinstance(error, InputError | Unavailable) else f"{type(error).__name__}: {error}"
            verdicts.append(_failure(card, event, cause))
            if card.gate and card.remembers and isinstance(event, Message) and event.author == "operator":
                memory[_FAULT] = cause  # It may have missed a prohibition.
        return verdicts


def _failure(card: Card, event: Event, cause: str) -> Verdict:
    """A gate fails closed; advice is skipped."""
    reason = f"{card.name} could not check this: {cause}"
    if card.gate and isinstance(event, ToolCall):
        return Verdict.block(f"{reason}. Tell the operator.", ["error"])
    is_reply = isinstance(event, Message) and event.author == "assistant" and event.final
    if card.gate and is_reply and getattr(card.guard, "revises", False):
        return Verdict.revise(reason, ["error"])
    return Verdict("error", reason, ("error",))
