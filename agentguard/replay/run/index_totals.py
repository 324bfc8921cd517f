"""A short cut for an index: it has counted its messages already, so those that no card needs can stay unread."""

from collections.abc import Sequence

from agentguard.archives import Source
from agentguard.archives.formats import index_table
from agentguard.replay.run.counting import Counts
from agentguard.replay.run.job import Job, LoadedJob
from agentguard.replay.run.prefilter import prefilter


def usable_totals(job: Job, loaded: LoadedJob, sources: Sequence[Source]) -> index_table.Summary | None:
    """The index's own counts, if they are this replay's too and the cards need only the operator's messages."""
    if len(sources) != 1 or sources[0].layout != "index" or not job.period.is_all_time or job.look_for:
        return None
    if any(card.kind != "advice" for card in loaded.cards):  # It may need a context from anyone's message.
        return None
    needed = loaded.with_memory.listens
    if prefilter(loaded.with_memory.cards):
        needed -= {"assistant"}  # They need only each session's first reply, which the index gives with the operator's.
    if (needed | loaded.without_memory.listens) - {"operator"}:
        return None
    summary = index_table.summary(sources[0])
    if summary.rules != [loaded.machinery.hash]:  # Other rules would give other authors.
        return None
    return summary


def add_totals(counts: Counts, summary: index_table.Summary) -> None:
    """Adds an index's counts of messages and calls. It knows how many sessions it has, but not their ids."""
    for day, author, messages, calls, first, last in summary.totals:
        counts.messages[day, author] += messages
        counts.calls += calls
        counts.cover_times([time for time in (first, last) if time is not None])
    counts.sessions_without_ids = summary.sessions
