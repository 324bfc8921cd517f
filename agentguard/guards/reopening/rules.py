"""The rule model: what an exclusion record holds, and what follows from it.

A candidate is a route that could be taken. A premise is a named statement, which is supported, withdrawn or refuted.
A ground is a set of premises, and rules the candidate out while all of them are supported.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain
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
    """The grounds, sorted and without repeats. They are a set of sets, so neither changes their meaning."""
    return [list(ground) for ground in sorted({tuple(sorted(set(ground))) for ground in grounds})]


# Alternatives, each a set of premises that must all be supported. [] never holds and [[]] always does.
SupportSets: TypeAlias = Annotated[list[list[str]], AfterValidator(canonical)]


def live(grounds: Iterable[list[str]], premises: Mapping[str, str]) -> list[list[str]]:
    """The grounds that hold: those whose premises are all supported. `premises` gives each one's state."""
    return [ground for ground in grounds if all(premises[name] == "supported" for name in ground)]


def disposition(grounds: Iterable[list[str]], premises: Mapping[str, str], coverage: str) -> Disposition:
    """Whether a candidate is still excluded. With no ground left, only a complete record can reopen it."""
    if live(grounds, premises):
        return EXCLUDED
    return "reconsider" if coverage == COMPLETE else "insufficient_record"


def undeclared_premise(names: Iterable[str], declared: Collection[str]) -> str | None:
    """An error message about the first name that is not declared, or None if all are."""
    for name in names:
        if name not in declared:
            return f"the premise {name!r} is not declared. {suggest(name, declared)}"
    return None


class Claim(Strict):
    """A conclusion that was accepted, and rests on some of the record's premises.

    Attributes:
        name: What was accepted.
        support: Sets of premises. The claim stands while all premises of any one set are supported.
    """

    name: str = ""
    support: SupportSets


class Assessment(Strict):
    """What follows from a record.

    Attributes:
        disposition: Whether the candidate is still excluded, may be reconsidered, or too little is recorded to say.
        remaining_support_sets: The grounds that still hold.
        candidate_acceptance: Always `not_derived`: reopening a candidate does not accept it.
        execution_permission: Always `not_granted`: nor does it permit anything.
        claim_disposition: `supported`, or `review` once the claim has lost its support. None without a claim.
        claim_support_sets: The claim's sets of premises that still hold. None without a claim.
        unchanged_requirements: The record's requirements, as they were. None if it has none.
    """

    disposition: Disposition
    remaining_support_sets: list[list[str]]
    candidate_acceptance: Literal["not_derived"] = "not_derived"
    execution_permission: Literal["not_granted"] = "not_granted"
    claim_disposition: Literal["supported", "review"] | None = None
    claim_support_sets: list[list[str]] | None = None
    unchanged_requirements: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        """The fields as plain JSON, without those that are None."""
        return {key: value for key, value in self.model_dump().items() if value is not None}


class ExclusionRecord(Strict):
    """Why one candidate was ruled out. Grounds that no longer hold stay, so that a premise can be restored.

    Attributes:
        candidate: The route that was ruled out.
        premises: Each premise's state, by name: `supported`, `withdrawn` or `refuted`.
        grounds: Sets of premises. The candidate is ruled out while all premises of any one set are supported.
        coverage: `complete_within_declared_scope`, or `partial` if there may be other grounds.
        claim: Something accepted that rests on the same premises.
        requirements: Values that are carried along unchanged.

    Example:
        >>> record = Record(premises={"cost": "supported"}, grounds=[["cost"]], coverage="partial")
        >>> record.updated({"cost": "withdrawn"}).assess().disposition
        'insufficient_record'
    """

    candidate: str = ""
    premises: dict[str, State]
    grounds: SupportSets
    coverage: Coverage
    claim: Claim | None = None
    requirements: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _premises_are_declared(self) -> Self:
        support = self.claim.support if self.claim else []
        for field, grounds in (("grounds", self.grounds), ("claim.support", support)):
            if fault := undeclared_premise(chain.from_iterable(grounds), self.premises):
                raise ValueError(f"{field}: {fault}")
        return self

    def assess(self) -> Assessment:
        """Works out what follows from the record, with its premises in their present states."""
        claim_support = None
        claim_disposition: Literal["supported", "review"] | None = None
        if self.claim:
            claim_support = live(self.claim.support, self.premises)
            claim_disposition = "supported" if claim_support else "review"
        return Assessment(
            disposition=disposition(self.grounds, self.premises, self.coverage),
            remaining_support_sets=live(self.grounds, self.premises),
            claim_disposition=claim_disposition,
            claim_support_sets=claim_support,
            unchanged_requirements=self.requirements or None,
        )

    def updated(self, changes: Mapping[str, State]) -> "ExclusionRecord":
        """Puts some premises in new states.

        Args:
            changes: The new states, by premise.

        Returns:
            A new record. This one is unchanged.

        Raises:
            InputError: If the record does not declare one of the premises.
        """
        if fault := undeclared_premise(changes, self.premises):
            raise InputError(fault)
        return ExclusionRecord.model_validate(self.model_dump() | {"premises": {**self.premises, **changes}})

    def without_grounds(self) -> "ExclusionRecord":
        """A copy that has no grounds and is marked `partial`, as a summary that dropped them should be."""
        return self.model_copy(update={"grounds": [], "coverage": "partial"})
