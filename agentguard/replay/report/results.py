"""One card's fires in a replay, as rates, terms and precision, and the difference between two cards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from agentguard.config.cards import Card
from agentguard.events import AUTHORS
from agentguard.fires import Fire
from agentguard.replay.labels.store import Label, Labels, Tally, make_key
from agentguard.replay.report.excerpts import Pieces, excerpt, plain
from agentguard.replay.report.terms import Term, term_table

if TYPE_CHECKING:
    from agentguard.replay.report.backtest import Report
    from agentguard.replay.report.gate import Gate

T = TypeVar("T")


def fire_key(fire: Fire) -> str:
    return make_key(fire.session, fire.message, fire.call)


def spread(items: Sequence[T], size: int) -> list[T]:
    """Up to `size` items at even steps, so that examples cover the whole period."""
    size = min(size, len(items))
    return [items[(2 * index + 1) * len(items) // (2 * size)] for index in range(size)]


@dataclass(frozen=True, eq=False)
class Result:
    """Each figure is worked out when it is first asked for, so a plain replay costs little for each fire."""

    report: "Report"
    name: str
    card: Card
    fires: list[Fire]
    unevaluated: dict[str, int]
    labels: Labels

    @property
    def version(self) -> str:
        """What decides the fires: the trigger, or else the card."""
        return self.card.trigger.id if self.card.trigger else f"{self.card.name}@{self.card.version}"

    @cached_property
    def by_day(self) -> Counter[str]:
        return Counter(fire.time[:10] for fire in self.fires if fire.time)

    @cached_property
    def by_author(self) -> dict[str, int]:
        return dict[str, int].fromkeys(AUTHORS, 0) | Counter(fire.author for fire in self.fires)

    @cached_property
    def by_action(self) -> dict[str, int]:
        return dict(Counter(fire.action for fire in self.fires).most_common())

    @cached_property
    def combinations(self) -> Counter[tuple[str, ...]]:
        return Counter(fire.terms for fire in self.fires)

    @property
    def per_day(self) -> float | None:
        return self.by_day.total() / self.report.days if self.report.days else None

    @property
    def per_1000(self) -> float | None:
        return 1000 * len(self.fires) / self.report.total if self.report.total else None

    @property
    def rate(self) -> str:
        if self.per_day is None:
            return f"{self.per_1000 or 0:,.1f} per 1,000 messages"
        return f"{figure(self.per_day)} a day"

    @cached_property
    def keys(self) -> dict[str, Fire]:
        """Each message or call that fired, with its first fire."""
        keys: dict[str, Fire] = {}
        for fire in self.fires:
            keys.setdefault(fire_key(fire), fire)
        return keys

    @cached_property
    def watches(self) -> frozenset[str]:
        """The authors, and "call", on which the card can be right or wrong. A fire on machinery needs no label."""
        ignored = {"machine"}
        if not self.card.trigger:
            ignored |= {"tool"} if self.card.revises else {"tool", "assistant"}
        listens = self.card.trigger.authors if self.card.trigger else self.card.listens
        return frozenset(listens - ignored or listens)

    @cached_property
    def judged(self) -> dict[str, Fire]:
        """The fires that labels are drawn from, and that precision is about."""
        if "machine" in self.watches:
            return self.keys
        return {key: fire for key, fire in self.keys.items() if fire.author != "machine"}

    @cached_property
    def labelled(self) -> list[Label]:
        return [label for key, label in self.labels.items() if key in self.judged]

    @cached_property
    def precision(self) -> Tally:
        return Tally.of(self.labelled)

    @cached_property
    def misses(self) -> Tally:
        """The labels on what it passed over. Only its own sample is fair: another version passed over other things."""
        quiet = self.labels.quiet.get(self.version, set()) | self.labels.quiet.get("", set())
        return Tally.of(self.report.present([self.labels[key] for key in quiet if key not in self.keys]))

    @property
    def passed_over(self) -> int:
        counts = {**self.report.run.messages, "call": self.report.run.tool_calls}
        return max(sum(counts[kind] for kind in self.watches) - len(self.judged), 0)

    @property
    def missed(self) -> tuple[int, int, int] | None:
        """An estimate of how many more it should have fired on, and its interval."""
        if self.misses.share is None:
            return None
        low, high = self.misses.interval
        return round(self.misses.share * self.passed_over), int(low * self.passed_over), round(high * self.passed_over)

    @cached_property
    def terms(self) -> list[Term]:
        return term_table(self)

    @property
    def dead_terms(self) -> list[str]:
        return [term.name for term in self.terms if not term.fires]

    @cached_property
    def gate(self) -> "Gate":
        from agentguard.replay.report.gate import judge

        return judge(self, self.report.policy)

    def examples(self, size: int, among: Sequence[Fire] | None = None) -> list[Fire]:
        """Machinery, which may be most of the fires, takes at most a third where there are enough others."""
        fires = self.fires if among is None else among
        machine = [fire for fire in fires if fire.author == "machine"]
        others = spread([fire for fire in fires if fire.author != "machine"], size - min(size // 3, len(machine)))
        return others + spread(machine, size - len(others))

    def excerpt(self, fire: Fire, size: int) -> Pieces:
        return excerpt(self.report.run.event(fire), self.card, size)

    def example_json(self, fire: Fire) -> dict[str, Any]:
        fields = ("time", "session", "message", "call", "author", "action", "reason", "terms")
        return {field: getattr(fire, field) for field in fields} | {"text": plain(self.excerpt(fire, 300))}

    def misses_json(self) -> dict[str, Any] | None:
        if not self.missed:
            return None
        return self.misses.as_json() | dict(zip(("missed", "missed_low", "missed_high"), self.missed, strict=True))

    def as_json(self, examples: int) -> dict[str, Any]:
        return {
            "name": self.name,
            "card_hash": self.card.hash,
            "trigger": self.card.trigger.id if self.card.trigger else None,
            "configured": self.card.configured,
            "fires": len(self.fires),
            "per_day": self.per_day,
            "per_1000": self.per_1000,
            "by_author": self.by_author,
            "by_action": self.by_action,
            "by_day": dict(sorted(self.by_day.items())),
            "by_term": {term.name: term.fires for term in self.terms},
            "terms": [term.as_json() for term in self.terms],
            "never_fired": self.dead_terms,
            "precision": self.precision.as_json(),
            "misses": self.misses_json(),
            "unevaluated": self.unevaluated,
            "examples": [self.example_json(fire) for fire in self.examples(examples)],
        }


@dataclass(frozen=True)
class Change:
    """The messages and calls on which `result` fires and the other card does not."""

    result: Result
    fires: list[Fire]

    @cached_property
    def by_author(self) -> dict[str, int]:
        return dict(Counter(fire.author for fire in self.fires).most_common())

    @cached_property
    def labels(self) -> Tally:
        labels = self.result.labels
        return Tally.of(labels[key] for key in map(fire_key, self.fires if labels else ()) if key in labels)


@dataclass(frozen=True)
class Comparison:
    before: Result
    after: Result

    @cached_property
    def gained(self) -> Change:
        return Change(self.after, [fire for key, fire in self.after.keys.items() if key not in self.before.keys])

    @cached_property
    def lost(self) -> Change:
        return Change(self.before, [fire for key, fire in self.before.keys.items() if key not in self.after.keys])

    @property
    def kept(self) -> int:
        return len(self.after.keys) - len(self.gained.fires)

    def as_json(self, examples: int) -> dict[str, Any]:
        value: dict[str, Any] = {"before": self.before.name, "after": self.after.name, "kept": self.kept}
        for name, change in (("gained", self.gained), ("lost", self.lost)):
            shown = change.result.examples(examples, change.fires)
            value[name] = {
                "fires": len(change.fires),
                "by_author": change.by_author,
                "labels": change.labels.as_json()["labels"],
                "examples": [change.result.example_json(fire) for fire in shown],
                "keys": [fire_key(fire) for fire in change.fires],
            }
        return value


def figure(rate: float) -> str:
    """A rate with the digits that matter. A rare fire never shows as zero."""
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.1f}" if rate >= 1 else f"{rate:.2g}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
