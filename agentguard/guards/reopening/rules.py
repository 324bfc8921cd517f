"""The rule model: what an exclusion record holds, and what follows from it."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from agentguard.errors import InputError, suggest
from agentguard.support.parsing import Strict

State: TypeAlias = Literal["supported", "withdrawn", "refuted"]
Coverage: TypeAlias = Literal["complete_within_declared_scope", "partial"]
Disposition: TypeAlias = Literal["excluded_under_recorded_grounds", "reconsider", "insufficient_record"]

COMPLETE: Coverage = "complete_within_declared_scope"
EXCLUDED: Disposition = "excluded_under_recorded_grounds"


def canonical(grounds: Iterable[Iterable[str]]) -> list[list[str]]:
    """Grounds are a set of sets, so order and repetition mean nothing."""
    return [list(ground) for ground in sorted({tuple(sorted(set(ground))) for ground in grounds})]


# Alternatives, each a set of premises that must all be supported. [] never holds and [[]] always does.
Grounds: TypeAlias = Annotated[list[list[str]], AfterValidator(canonical)]


def live(grounds: Iterable[list[str]], premises: Mapping[str, str]) -> list[list[str]]:
    return [ground for ground in grounds if all(premises[name] == "supported" for name in ground)]


def disposition(grounds: Iterable[list[str]], premises: Mapping[str, str], coverage: str) -> Disposition:
    if live(grounds, premises):
        return EXCLUDED
    return "reconsider" if coverage == COMPLETE else "insufficient_record"


class Claim(Strict):
    """Something accepted, with a support rule of its own over the record's premises."""

    name: str = ""
    support: Grounds


class Assessment(Strict):
    """What follows from a record. The last three are None where it has no claim or no requirements."""

    disposition: Disposition
    remaining_support_sets: list[list[str]]
    candidate_acceptance: Literal["not_derived"] = "not_derived"
    execution_permission: Literal["not_granted"] = "not_granted"
    claim_disposition: Literal["supported", "review"] | None = None
    claim_support_sets: list[list[str]] | None = None
    unchanged_requirements: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in self.model_dump().items() if value is not None}


class Record(Strict):
    """Why one candidate was ruled out. Dead grounds stay, so that a premise can be restored."""

    candidate: str = ""
    premises: dict[str, State]
    grounds: Grounds
    coverage: Coverage
    claim: Claim | None = None
    requirements: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _premises_are_declared(self) -> Self:
        for field, grounds in (("grounds", self.grounds), ("claim.support", self.claim.support if self.claim else [])):
            for name in (name for ground in grounds for name in ground if name not in self.premises):
                raise ValueError(f"{field}: the premise {name!r} is not declared. {suggest(name, self.premises)}")
        return self

    def assess(self) -> Assessment:
        support = live(self.claim.support, self.premises) if self.claim else None
        return Assessment(
            disposition=disposition(self.grounds, self.premises, self.coverage),
            remaining_support_sets=live(self.grounds, self.premises),
            claim_disposition=None if support is None else "supported" if support else "review",
            claim_support_sets=support,
            unchanged_requirements=self.requirements or None,
        )

    def updated(self, changes: Mapping[str, State]) -> "Record":
        """The record with these premises in new states."""
        for name in (name for name in changes if name not in self.premises):
            raise InputError(f"the premise {name!r} is not declared. {suggest(name, self.premises)}")
        return Record.model_validate(self.model_dump() | {"premises": {**self.premises, **changes}})

    def without_grounds(self) -> "Record":
        """What an honest summary that drops the grounds is left with."""
        return self.model_copy(update={"grounds": [], "coverage": "partial"})
