"""Decides in which of the two passes each card runs."""

from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.replay.run.job import CardGroups, Job, load_job


class Passes(NamedTuple):
    """The cards of each pass.

    Attributes:
        first: Those that can be shown messages in any order.
        second: Those that must be shown each session in order.
    """

    first: CardGroups
    second: CardGroups


def cards_by_pass(job: Job) -> Passes:
    """Sorts the job's cards."""
    loaded = load_job(job)
    passes = Passes(CardGroups([]), CardGroups([*loaded.with_memory.groups]))
    for group in loaded.without_memory.groups:
        in_order = any(_needs_earlier_messages(card, job.has_contexts) for card in group.values())
        (passes.second if in_order else passes.first).groups.append(group)
    return passes


def _needs_earlier_messages(card: Card, has_contexts: bool) -> bool:
    """Even without a memory, a guard may read a context or a result's tool, which only an earlier message gives."""
    if card.kind == "advice" or not card.listens:
        return False
    return has_contexts or "tool" in card.listens
