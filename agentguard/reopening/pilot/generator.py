"""Constructs instances from a seed. docs/reopening-pilot.md lists each choice that the protocol leaves open."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from agentguard.bench.runs import canonical_hash
from agentguard.errors import InputError
from agentguard.guards.reopening.rules import COMPLETE, Coverage, State, canonical, live
from agentguard.reopening import Claim, Record
from agentguard.reopening.pilot.conditions import CONDITIONS, Change, Instance, first_handoffs, latin_order
from agentguard.reopening.pilot.stream import Stream

VERSION = "1"
LABELS = ("rules", "updates", "wording", "order")
DEVELOPMENT_SEED = bytes.fromhex("20260919")
MAX_CANDIDATES = 100_000

Split: TypeAlias = Literal["development", "evaluation"]
Grounds: TypeAlias = list[list[str]]

PREMISES: dict[Split, str] = {"development": "pqrs", "evaluation": "pqrst"}
PER_STRATUM: dict[Split, int] = {"development": 8, "evaluation": 20}
CONTROLS: dict[str, Grounds] = {"unconditional_ground": [[]], "empty_ground": []}
_COVERAGES: tuple[Coverage, ...] = (COMPLETE, "partial")  # By the ordinal's parity.
CONTROL_COUNT = len(CONTROLS) * len(_COVERAGES)

_INACTIVE: tuple[State, ...] = ("withdrawn", "refuted")
_CANDIDATES = ("night-ferry", "shared-cache", "batch-import", "north-depot", "spot-fleet", "rail-freight")
_CLAIMS = ("forecast-holds", "backup-is-usable", "quota-suffices", "supplier-is-solvent", "schema-is-stable")
_REQUIREMENTS = {
    "budget": ("low", "medium", "high"),
    "deadline": ("March", "June", "October"),
    "region": ("east", "west", "north"),
    "sign_off": ("finance", "legal", "security"),
}


class _Course(NamedTuple):
    """What two corrections do to a record."""

    grounds: Grounds
    after_one: Grounds
    after_two: Grounds
    changes: Sequence[Change]
    claim_changed: bool


class _Stratum(NamedTuple):
    states: tuple[State, ...]  # What a correction may set a premise to.
    holds: Callable[[_Course], bool]
    restores: bool = False


def _breaks_a_conjunction(course: _Course) -> bool:
    """One premise goes, and takes with it a ground whose other premises stand."""
    lost = [ground for ground in course.grounds if ground not in course.after_one]
    return len(course.changes[0]) == 1 and any(len(ground) > 1 for ground in lost)


STRATA = {
    "surviving_alternative": _Stratum(_INACTIVE, lambda c: c.after_one != c.grounds and bool(c.after_two)),
    "loss_of_every_ground": _Stratum(_INACTIVE, lambda c: not c.after_one),
    "broken_conjunction": _Stratum(_INACTIVE, _breaks_a_conjunction),
    "successive_withdrawals": _Stratum(("withdrawn",), lambda c: c.grounds != c.after_one != c.after_two),
    "withdrawal_and_restoration": _Stratum(("withdrawn",), lambda c: c.after_one != c.grounds, restores=True),
    "no_change": _Stratum(("supported", *_INACTIVE), lambda c: c.after_two == c.grounds and not c.claim_changed),
}


def case_hash(record: Record, changes: Sequence[Change]) -> str:
    """Of all that decides the answers, and of nothing that is only wording."""
    meaning = record.model_dump(include={"grounds", "premises", "coverage", "requirements"})
    return canonical_hash(meaning | {"claim": record.claim and record.claim.support, "changes": list(changes)})


def generate(split: Split, seed: bytes, *, other_split: Collection[str] = ()) -> list[Instance]:
    """The split's instances, stratum by stratum, then the development controls. None has a hash in `other_split`."""
    rules, updates, wording, order = (Stream(seed, label) for label in LABELS)
    premises, rotation = PREMISES[split], order.below(len(CONDITIONS))
    taken = set(other_split)
    instances: list[Instance] = []

    def candidates(stratum: _Stratum, grounds: Grounds | None = None) -> Iterator[tuple[Record, list[Change]]]:
        for _ in range(MAX_CANDIDATES):
            record = _record(rules, premises, _COVERAGES[len(instances) % 2], grounds)
            changes = _changes(updates, premises, stratum)
            if stratum.holds(_course(record, changes)) and case_hash(record, changes) not in taken:
                yield record, changes

    def fill(name: str, size: int, found: Iterator[tuple[Record, list[Change]]]) -> None:
        for made in range(size):
            if (case := next(found, None)) is None:
                raise InputError(
                    f"design failure: stratum {name} gave {made} of {size} instances in {MAX_CANDIDATES:,} candidates. "
                    "Amend the design before any model sees it."
                )
            instances.append(_instance(split, name, len(instances), _worded(wording, case[0]), case[1], rotation))
            taken.add(instances[-1].hash)

    for name, stratum in STRATA.items():
        fill(name, PER_STRATUM[split], candidates(stratum))
    for name, grounds in CONTROLS.items() if split == "development" else ():
        fill(name, len(_COVERAGES), candidates(_Stratum(_INACTIVE, lambda course: True), grounds))
    return instances


def spread(instances: Sequence[Instance], size: int | None) -> list[Instance]:
    """That many instances, taken from each stratum in turn, complete and partial by turns. Controls are left out."""
    strata = [[each for each in instances if each.stratum == name] for name in STRATA]
    turns = [
        members[(turn + place) % len(members)]
        for turn in range(max(map(len, strata)))
        for place, members in enumerate(strata)
        if turn < len(members)
    ]
    return sorted(turns[:size], key=lambda each: each.ordinal)


def _rule(stream: Stream, premises: str) -> Grounds:
    drawn = canonical(stream.sample(premises, stream.between(1, 3)) for _ in range(stream.between(1, 4)))
    return [ground for ground in drawn if not any(set(other) < set(ground) for other in drawn)]


def _record(stream: Stream, premises: str, coverage: Coverage, grounds: Grounds | None) -> Record:
    return Record(
        premises=dict.fromkeys(premises, "supported"),
        grounds=_rule(stream, premises) if grounds is None else grounds,
        coverage=coverage,
        claim=Claim(support=_rule(stream, premises)),
        requirements={name: stream.choice(_REQUIREMENTS[name]) for name in stream.sample(list(_REQUIREMENTS), 2)},
    )


def _changes(stream: Stream, premises: str, stratum: _Stratum) -> list[Change]:
    def change(among: Sequence[str]) -> Change:
        return {name: stream.choice(stratum.states) for name in sorted(stream.sample(among, stream.between(1, 2)))}

    first = change(premises)
    if stratum.restores:
        return [first, dict.fromkeys(first, "supported")]
    return [first, change([name for name in premises if name not in first])]


def _course(record: Record, changes: Sequence[Change]) -> _Course:
    one = record.premises | changes[0]
    two = one | changes[1]
    support = record.claim.support if record.claim else []
    grounds = record.grounds
    return _Course(grounds, live(grounds, one), live(grounds, two), changes, live(support, two) != support)


def _worded(stream: Stream, record: Record) -> Record:
    data: dict[str, Any] = record.model_dump() | {"candidate": stream.choice(_CANDIDATES)}
    data["claim"]["name"] = stream.choice(_CLAIMS)
    return Record.model_validate(data)


def _instance(split: Split, stratum: str, ordinal: int, record: Record, changes: list[Change], turn: int) -> Instance:
    return Instance(
        id=f"{split[0]}{ordinal:03}",
        ordinal=ordinal,
        stratum=stratum,
        control=stratum in CONTROLS,
        hash=case_hash(record, changes),
        record=record,
        changes=changes,
        order=latin_order(turn, ordinal),
        handoffs=first_handoffs(record),
    )
