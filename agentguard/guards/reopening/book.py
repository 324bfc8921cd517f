"""One session's records, as plain JSON in the guard's memory. Premises are shared among them."""

from collections.abc import Iterator
from typing import Annotated, Any, TypedDict

from pydantic import Field, StringConstraints

from agentguard.errors import InputError, suggest
from agentguard.events import Memory
from agentguard.guards.reopening.routes import route_words
from agentguard.guards.reopening.rules import (
    COMPLETE,
    Coverage,
    ExclusionRecord,
    State,
    SupportSets,
    canonical,
    undeclared_premise,
)
from agentguard.support import limits
from agentguard.support.parsing import Strict

_ShortName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_ShortText = Annotated[str, StringConstraints(max_length=2000)]


class Exclusion(Strict):
    """The arguments of `record_exclusion`."""

    candidate: _ShortName
    grounds: Annotated[SupportSets, Field(max_length=limits.LOCKS)]
    premises: Annotated[dict[_ShortName, _ShortText], Field(max_length=limits.LOCKS)] | None = None
    complete: bool = False
    tool: _ShortText | None = None
    keywords: _ShortText | None = None
    claim: _ShortText | None = None
    claim_support: SupportSets | None = None
    requirements: dict[_ShortName, _ShortText] | None = None


class PremiseUpdate(Strict):
    """The arguments of `update_premise`."""

    premise: _ShortName
    state: State


class StoredPremise(TypedDict):
    """One premise in the guard's memory: its state, and what it means in words."""

    state: State
    meaning: str


class StoredRoute(TypedDict):
    """One candidate's record in the guard's memory. The first four keys are as in `ExclusionRecord`.

    Attributes:
        ways: How a call takes the route. Each is a tool and some keywords, of which one may be empty.
        operator: Whether the operator made the record, or has added to it.
    """

    grounds: list[list[str]]
    coverage: Coverage
    claim: dict[str, Any] | None
    requirements: dict[str, str]
    ways: list[list[str]]
    operator: bool


class Book:
    """One session's exclusion records. A method that raises `InputError` has changed nothing.

    Args:
        memory: The guard's memory, which is changed in place.

    Attributes:
        premises: Every premise that a record uses, by name.
        routes: Each record, by its candidate.
    """

    def __init__(self, memory: Memory) -> None:
        self.premises: dict[str, StoredPremise] = memory.setdefault("premises", {})
        self.routes: dict[str, StoredRoute] = memory.setdefault("routes", {})

    def record(self, candidate: str) -> ExclusionRecord:
        """The candidate's record, with its premises in their present states."""
        route = self.routes[candidate]
        return ExclusionRecord.model_validate(
            {
                "candidate": candidate,
                "premises": {name: self.premises[name]["state"] for name in _premises_of(route)},
                "grounds": route["grounds"],
                "coverage": route["coverage"],
                "claim": route["claim"],
                "requirements": route["requirements"],
            }
        )

    def records(self) -> Iterator[ExclusionRecord]:
        """Every record, oldest first."""
        return map(self.record, self.routes)

    def add(self, given: Exclusion, *, operator: bool) -> None:
        """Adds to the candidate's record. It drops no ground and revives no premise, so it can open no route."""
        if given.candidate not in self.routes and len(self.routes) >= limits.LOCKS:
            raise InputError(f"this session has reached the limit of {limits.LOCKS:,} records")
        route = _extended(self.routes.get(given.candidate) or _empty_route(), given, operator)
        declared = {
            name: StoredPremise(state="supported", meaning=meaning) for name, meaning in (given.premises or {}).items()
        }
        premises = declared | self.premises
        if fault := undeclared_premise(_premises_of(route), premises):
            raise InputError(fault)
        self.routes[given.candidate] = route
        self.premises.update({name: premises[name] for name in _premises_of(route)})

    def update(self, given: PremiseUpdate) -> None:
        """Puts a premise in a new state, for every record that uses it."""
        if fault := undeclared_premise([given.premise], self.premises):
            raise InputError(fault)
        self.premises[given.premise] = StoredPremise(state=given.state, meaning=self.premises[given.premise]["meaning"])

    def forget(self, candidate: str) -> None:
        """Removes a record, and the premises that no other record uses."""
        if candidate not in self.routes:
            raise InputError(f"there is no record of {candidate!r}. {suggest(candidate, self.routes)}")
        del self.routes[candidate]
        in_use = {name for route in self.routes.values() for name in _premises_of(route)}
        for name in self.premises.keys() - in_use:
            del self.premises[name]

    def operator_relies_on(self, premise: str) -> bool:
        """Whether one of the operator's own records uses the premise."""
        return any(route["operator"] and premise in _premises_of(route) for route in self.routes.values())

    def copy(self) -> "Book":
        """A copy on which to try a change. Entries are replaced and never edited, so a shallow one is enough."""
        return Book({"premises": dict(self.premises), "routes": dict(self.routes)})


def _empty_route() -> StoredRoute:
    return StoredRoute(grounds=[], coverage="partial", claim=None, requirements={}, ways=[], operator=False)


def _extended(route: StoredRoute, given: Exclusion, operator: bool) -> StoredRoute:
    """A copy of the route with the exclusion added."""
    if bool(given.claim) != (given.claim_support is not None):
        raise InputError("give claim and claim_support together")
    ways = _extended_ways(route["ways"], given)
    requirements = given.requirements or {}
    for name, value in requirements.items():
        if route["requirements"].get(name, value) != value:
            raise InputError(f"the requirement {name!r} is already recorded, and is carried unchanged")
    return StoredRoute(
        grounds=canonical([*route["grounds"], *given.grounds]),
        coverage=COMPLETE if given.complete else "partial",
        claim={"name": given.claim, "support": given.claim_support} if given.claim else route["claim"],
        requirements=route["requirements"] | requirements,
        ways=ways,
        operator=operator or route["operator"],
    )


def _extended_ways(ways: list[list[str]], given: Exclusion) -> list[list[str]]:
    """With neither a tool nor keywords, a new route is known by its candidate's own words."""
    if given.tool:
        way = [given.tool, given.keywords or ""]
    else:
        keywords = given.keywords or given.candidate
        if not route_words(keywords):
            raise InputError("no call could be matched to this route. Give its tool or its keywords")
        if ways and not given.keywords:
            return ways
        way = ["", keywords]
    return ways if way in ways else [*ways, way]


def _premises_of(route: StoredRoute) -> list[str]:
    """The names of the premises in the route's grounds and in its claim's support."""
    support = route["claim"]["support"] if route["claim"] else []
    return sorted({name for ground in [*route["grounds"], *support] for name in ground})
