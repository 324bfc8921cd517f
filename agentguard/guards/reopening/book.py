"""One session's records, as plain JSON in the guard's memory. Premises are shared among them."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from agentguard.errors import InputError, suggest
from agentguard.events import Memory
from agentguard.guards.reopening.routes import route_words
from agentguard.guards.reopening.rules import COMPLETE, Grounds, Record, State, canonical
from agentguard.support import limits
from agentguard.support.parsing import Strict

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Sentence = Annotated[str, StringConstraints(max_length=2000)]


class Exclusion(Strict):
    """The arguments of `record_exclusion`."""

    candidate: Name
    grounds: Annotated[Grounds, Field(max_length=limits.LOCKS)]
    premises: Annotated[dict[Name, Sentence], Field(max_length=limits.LOCKS)] | None = None
    complete: bool = False
    tool: Sentence | None = None
    keywords: Sentence | None = None
    claim: Sentence | None = None
    claim_support: Grounds | None = None
    requirements: dict[Name, Sentence] | None = None


class Update(Strict):
    """The arguments of `update_premise`."""

    premise: Name
    state: State


class Book:
    def __init__(self, memory: Memory) -> None:
        self.premises: dict[str, dict[str, str]] = memory.setdefault("premises", {})  # Each has a state and a meaning.
        self.routes: dict[str, dict[str, Any]] = memory.setdefault("routes", {})

    def record(self, candidate: str) -> Record:
        route = self.routes[candidate]
        fields = {key: route[key] for key in ("grounds", "coverage", "claim", "requirements")}
        states = {name: self.premises[name]["state"] for name in _names(route)}
        return Record.model_validate({"candidate": candidate, "premises": states, **fields})

    def records(self) -> Iterator[Record]:
        return map(self.record, self.routes)

    def add(self, given: Exclusion, *, operator: bool) -> None:
        """Adds to the candidate's record. It drops no ground and revives no premise, so it can open no route."""
        if given.candidate not in self.routes and len(self.routes) >= limits.LOCKS:
            raise InputError(f"this session has reached the limit of {limits.LOCKS:,} records")
        if bool(given.claim) != (given.claim_support is not None):
            raise InputError("give claim and claim_support together")
        old = self.routes.get(given.candidate, {})
        way = [given.tool or "", given.keywords or ("" if given.tool else given.candidate)]
        if not given.tool and not route_words(way[1]):
            raise InputError("no call could be matched to this route. Give its tool or its keywords")
        for name, value in (given.requirements or {}).items():
            if old.get("requirements", {}).get(name, value) != value:
                raise InputError(f"the requirement {name!r} is already recorded, and is carried unchanged")
        ways = old.get("ways", [])
        route = {
            "grounds": canonical([*old.get("grounds", ()), *given.grounds]),
            "coverage": COMPLETE if given.complete else "partial",
            "claim": {"name": given.claim, "support": given.claim_support} if given.claim else old.get("claim"),
            "requirements": old.get("requirements", {}) | (given.requirements or {}),
            "ways": ways if way in ways or (ways and not (given.tool or given.keywords)) else [*ways, way],
            "operator": operator or old.get("operator", False),
        }
        declared = {name: {"state": "supported", "meaning": text} for name, text in (given.premises or {}).items()}
        premises = declared | self.premises
        for name in (name for name in _names(route) if name not in premises):
            raise InputError(f"the premise {name!r} is not declared. {suggest(name, premises)}")
        self.routes[given.candidate] = route
        self.premises.update({name: premises[name] for name in _names(route)})

    def update(self, given: Update) -> None:
        if given.premise not in self.premises:
            raise InputError(f"the premise {given.premise!r} is not declared. {suggest(given.premise, self.premises)}")
        self.premises[given.premise] = self.premises[given.premise] | {"state": given.state}

    def forget(self, candidate: str) -> None:
        if candidate not in self.routes:
            raise InputError(f"there is no record of {candidate!r}. {suggest(candidate, self.routes)}")
        del self.routes[candidate]
        for name in self.premises.keys() - {name for route in self.routes.values() for name in _names(route)}:
            del self.premises[name]

    def operator_relies_on(self, premise: str) -> bool:
        return any(route["operator"] and premise in _names(route) for route in self.routes.values())

    def copy(self) -> "Book":
        """For trying a change out. Entries are replaced and never edited, so a shallow copy is enough."""
        return Book({"premises": dict(self.premises), "routes": dict(self.routes)})


def _names(route: dict[str, Any]) -> list[str]:
    grounds = [*route["grounds"], *(route["claim"]["support"] if route["claim"] else ())]
    return sorted({name for ground in grounds for name in ground})
