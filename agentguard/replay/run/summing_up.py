"""Puts the tasks' fires, damage and counts together as a `Result`."""

from collections.abc import Iterable, Iterator

from agentguard.archives.reading import DAMAGE_KEPT
from agentguard.events import AUTHORS, to_iso
from agentguard.replay.result import Result
from agentguard.replay.run.collecting import TaskFires
from agentguard.replay.run.counting import DAY_SECONDS, NO_DAY, Counts
from agentguard.replay.run.first_pass import TaskDamage
from agentguard.replay.run.tasks import ReadTask


def add_fires(result: Result, collected: TaskFires) -> None:
    """Moves one task's fires, and their events, into the result."""
    with collected.events.read() as events:
        result.evidence.add(events, {each.fire.id: each.offset for each in collected.fires})
    for each in collected.fires:
        result.outcomes[each.subject].fires.append(each.fire)
    collected.fires.clear()
    for (subject, cause), count in collected.unevaluated.items():
        unevaluated = result.outcomes[subject].unevaluated
        unevaluated[cause] = unevaluated.get(cause, 0) + count


def add_damage(result: Result, tasks: Iterable[ReadTask], damages: Iterable[TaskDamage]) -> None:
    """Adds what each task could not read. A part that numbered its lines from its own start gets their true numbers."""
    lines_before = 0
    for task, damage in zip(tasks, damages, strict=True):
        if task[0].start == 0:
            lines_before = 0
        shift = lines_before if task[0].first_line is None else 0
        room = DAMAGE_KEPT - len(result.damaged)
        result.damaged += [each._replace(line=each.line + shift) for each in damage.damaged[:room]]
        result.skipped += damage.skipped
        lines_before += damage.lines


def conclude(result: Result, counts: Counts) -> None:
    """Fills in the counts and the warnings, and puts the fires in order of time."""
    result.messages = dict.fromkeys(AUTHORS, 0)
    for (day, author), count in sorted(counts.messages.items()):
        result.messages[author] += count
        if day == NO_DAY:
            result.untimed += count
        else:
            date = to_iso(day * DAY_SECONDS)[:10]
            result.by_day.setdefault(date, dict.fromkeys(AUTHORS, 0))[author] = count
    result.sessions = len(counts.sessions) + counts.sessions_without_ids
    result.tool_calls, result.duplicates, result.found = counts.calls, counts.duplicates, counts.found
    result.first, result.last = counts.first, counts.last
    for outcome in result.outcomes:
        outcome.fires.sort(key=lambda fire: fire.time or "")
    result.warnings = [*_missing_authors(result, counts), *_left_out(result, counts)]


def _missing_authors(result: Result, counts: Counts) -> Iterator[str]:
    if not any(result.messages.values()) and counts.outside_period:
        yield f"None of the {counts.outside_period:,} messages is in that period."
    elif not any(result.messages.values()):
        yield "There is no message."
    elif not result.messages["operator"]:
        yield (
            "There is no operator message. This may be a sub-agent's run, a format that has changed, "
            "or a pattern in triggers/machinery.yaml that matches too much."
        )
    elif not result.messages["assistant"] and not counts.outside_period:
        triggers = (outcome.card.trigger for outcome in result.outcomes)
        for name in dict.fromkeys(trigger.id for trigger in triggers if trigger and trigger.after_assistant):
            yield f"{name} fires only after the assistant has spoken, and there is no assistant message."


def _left_out(result: Result, counts: Counts) -> Iterator[str]:
    if counts.untimed_outside_period:
        yield f"{counts.untimed_outside_period:,} messages have no time, so they are left out of the period."
    if result.ignored:
        first, *others = result.ignored
        warning = f"{first.file} was not read: {first.cause.rstrip('.')}."
        if others:
            warning += f" Nor were {len(others):,} more, such as {others[-1].file}."
        yield warning
    for name in dict.fromkeys(outcome.card.name for outcome in result.outcomes if not outcome.card.configured):
        yield f"{name} is unconfigured: its card names no tools, so it cannot fire."
