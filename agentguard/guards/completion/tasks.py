"""What is known of one task, and how a worker's result or a probe changes that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from agentguard.guards.completion.claims import CompletionClaim, ReplyClaims
from agentguard.guards.completion.probes import Probe
from agentguard.guards.completion.reports import node_statuses
from agentguard.guards.completion.standards import rollout_faults
from agentguard.language.lists import join_first
from agentguard.world import World

_NODES_SHOWN = 10


class StoredTask(TypedDict):
    """One task in the guard's memory.

    Attributes:
        status: `running`, `failed`, `claimed-done` or `verified`.
        passed: The indexes of the card's probes that have passed since the worker last ran.
        probe_failed: Whether a probe has failed, and not all have passed since.
        nodes: For a rollout: the nodes that must report.
        statuses: For a rollout: what each node has reported.
        old: Whether new work has begun in a later turn.
    """

    status: str
    passed: list[int]
    probe_failed: NotRequired[bool]
    nodes: NotRequired[list[str]]
    statuses: NotRequired[dict[str, str]]
    old: NotRequired[bool]


@dataclass(frozen=True)
class TrackedTask:
    """A stored task, with the card's options that it is judged by. Its methods change `stored` in place.

    Attributes:
        name: The task's name.
        stored: Its entry in the guard's memory.
        probes: The probes that cover it, each by its index among the card's.
        good_statuses: What a node must report.
    """

    name: str
    stored: StoredTask
    probes: dict[int, Probe]
    good_statuses: Sequence[str]

    @property
    def status(self) -> str:
        """`running`, `failed`, `claimed-done` or `verified`."""
        return self.stored["status"]

    @property
    def is_rollout(self) -> bool:
        """Whether each of several nodes must report."""
        return "nodes" in self.stored

    def node_faults(self) -> list[str]:
        """Each node without a good status. Empty for a complete rollout, and for any other task."""
        if not self.is_rollout:
            return []
        return rollout_faults(self.stored["nodes"], self.stored["statuses"], good=self.good_statuses)

    def record_rollout(self, output: str, nodes: Sequence[str], earlier: StoredTask | None) -> None:
        """Takes the nodes' statuses from a worker's output.

        Args:
            output: The text of the worker's result.
            nodes: The nodes that the call was sent to.
            earlier: The task before this call. If that rollout was incomplete, this is a retry and adds to it.
        """
        earlier_nodes = earlier.get("nodes", []) if earlier else []
        earlier_statuses = earlier.get("statuses", {}) if earlier else {}
        reported = node_statuses(output, [*earlier_nodes, *nodes], self.good_statuses)
        if not rollout_faults(earlier_nodes, earlier_statuses, good=self.good_statuses):
            earlier_nodes, earlier_statuses = [], {}
        self.stored["nodes"] = list(dict.fromkeys([*earlier_nodes, *nodes]))
        self.stored["statuses"] = earlier_statuses | reported

    def record_probe(self, index: int, *, passed: bool) -> None:
        """Takes one probe's result. A finished task is verified while all its probes have passed."""
        stored = self.stored
        if passed:
            stored["passed"] = sorted({*stored["passed"], index})
        else:
            stored["passed"] = sorted(set(stored["passed"]) - {index})
        all_passed = self.probes.keys() <= set(stored["passed"])
        stored["probe_failed"] = not passed or (stored.get("probe_failed", False) and not all_passed)
        if self.status in ("claimed-done", "verified"):
            stored["status"] = "verified" if all_passed and not self.node_faults() else "claimed-done"

    def run_probes(self, world: World) -> None:
        """Runs the probes that are no tool. Call it when a claim depends on them, so that their answer is fresh."""
        if self.status != "claimed-done" or self.node_faults():
            return
        for index, probe in self.probes.items():
            if not probe.tool:
                self.record_probe(index, passed=probe.passes(world, self.name))

    def overclaim(self, claim: CompletionClaim, reply: ReplyClaims) -> str | None:
        """If one of the reply's claims says more than is known, the term for what is known. Otherwise None."""
        if self.status == "verified":
            return None
        if self.node_faults():
            return None if self._is_about_a_part(claim, reply) else "rollout"
        if self.status != "claimed-done":
            return None if self._is_about_a_part(claim, reply) else self.status
        reports_suffice = self.is_rollout and not self.probes
        if claim.level == "done" and (reply.admits_unverified or reports_suffice):
            return None
        return "claimed-done"

    def describe(self) -> str:
        """One sentence that tells the model what is known."""
        if faults := self.node_faults():
            return f"Rollout {self.name!r} is incomplete: {join_first(faults, _NODES_SHOWN, ', ')}."
        if self.status != "claimed-done":
            return f"Task {self.name!r} has status {self.status}."
        return f"Task {self.name!r} is claimed-done, not verified: {self._why_unverified()}."

    def _is_about_a_part(self, claim: CompletionClaim, reply: ReplyClaims) -> bool:
        """Beside an admitted setback, a modest claim is about the part that went well."""
        return reply.admits_setback and not claim.sweeping and (self.is_rollout or claim.level == "done")

    def _why_unverified(self) -> str:
        if self.stored.get("probe_failed"):
            return "its probe failed"
        if tools := [probe.tool for probe in self.probes.values() if probe.tool]:
            return f"call {' and '.join(tools)} to verify it"
        if self.probes:
            return "its probe runs when you report it done"
        return "no probe is set up that could verify it"
