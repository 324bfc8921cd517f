"""`replay` and `sessions`: the two ways to go through archives."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, TypeAlias

from agentguard.archives import ReadOptions, find
from agentguard.errors import InputError
from agentguard.events import Message, ToolCall, to_iso
from agentguard.replay.period import Period
from agentguard.replay.result import Result, SubjectOutcome
from agentguard.replay.run.counting import Counts
from agentguard.replay.run.encoding import encode_ahead, heard_by
from agentguard.replay.run.index_totals import add_totals, usable_totals
from agentguard.replay.run.job import Job, load_job
from agentguard.replay.run.scheduling import OnProgress, schedule
from agentguard.replay.run.second_pass import session_events
from agentguard.replay.run.set_aside import in_session_order
from agentguard.replay.run.summing_up import add_damage, add_fires, conclude
from agentguard.replay.run.tasks import split_into_tasks
from agentguard.replay.subjects import Subject, subjects_in_force
from agentguard.semantic.cache import VectorCache
from agentguard.workspace import Speaker, Workspace

if TYPE_CHECKING:
    from agentguard.live.guards import Guards

Paths: TypeAlias = Iterable[str | os.PathLike[str]]


def replay(
    paths: Paths,
    subjects: Iterable[Subject | str] = (),
    *,
    workspace: "Guards | Workspace | str | os.PathLike[str] | None" = None,
    speaker: Speaker | None = None,
    since: float | None = None,
    until: float | None = None,
    options: ReadOptions | None = None,
    ask_models: bool = False,
    look_for: Iterable[tuple[str, str]] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
) -> Result:
    """Runs cards over archives, each as if it were on. Only a learned trigger's cache is written to the workspace.

    In a script, call it under `if __name__ == "__main__":` or pass `jobs=1`, as workers may import the script again.

    Args:
        paths: Archives: files, folders, ZIPs or database URLs.
        subjects: The cards to run, each as a name, the path of a `.md` file, or a `Subject`. For a `Guards`, the
            default is all that its agent runs.
        workspace: Where the cards are: a folder, a `Guards`, or `FILE.py:NAME` that names one. By default
            `AGENTGUARD_WORKSPACE`, or else the current folder. Guard instances run in this process alone, unless the
            workers can import them by that name.
        speaker: Who was chatting, `operator` or `customer`. By default, what the `Guards` says, or else `operator`.
        since: The start of the period, in epoch seconds. Earlier messages still build the guards' memory.
        until: The end of the period, which is not part of it.
        options: What cannot be told from the archives themselves, such as a CSV's columns.
        ask_models: Whether a trigger's second stage may call its model where it has no cached answer.
        look_for: Pairs of session and message id. `Result.found` holds those that are there.
        jobs: The most processes to use. By default, one for each core.
        scheduler: The address of a Dask scheduler, to use its workers instead.
        progress: Called with the name of a stage, how much of it is done, and how much there is.

    Returns:
        Each subject's fires, with counts of what was read and what could not be.

    Raises:
        InputError: If a path, a card or a trigger is missing or at fault.

    Example:
        >>> result = replay(["sessions/"], ["constraint_lock"], jobs=1)
        >>> [fire.reason for fire in result.outcomes[0].fires if fire.action == "block"]
    """
    if since is not None and until is not None and since >= until:
        raise InputError(f"the period starts at {to_iso(since)}, which is not before its end, {to_iso(until)}")
    space = _workspace(workspace, speaker)
    if scheduler and not space.can_be_sent:
        raise InputError("a cluster cannot be sent guard instances. Name their Guards as workspace='FILE.py:NAME'.")
    given = [Subject(each) if isinstance(each, str) else each for each in subjects]
    if not given and (space.reference or hasattr(workspace, "workspace")):
        given = subjects_in_force(space)
    absolute = tuple(subject.absolute() for subject in given)
    job = Job(_new_id(), space, absolute, Period(since, until), ask_models, frozenset(look_for))
    loaded = load_job(job)
    paths = list(paths)
    found = find(paths, options)
    for trigger in (card.trigger for card in loaded.cards):
        if trigger and trigger.meaning:
            read_first = sessions(
                paths, workspace=space, options=options, jobs=jobs, scheduler=scheduler, progress=progress
            )
            messages = heard_by(trigger, (events for _, events in read_first), job.period)
            encoder, cache = trigger.meaning.learned.encoder, VectorCache(space.root)
            encode_ahead(messages, trigger, encoder, cache, jobs=jobs, scheduler=scheduler, progress=progress)
    result = Result([SubjectOutcome(*pair) for pair in zip(given, loaded.cards, strict=True)], ignored=found.ignored)
    result.formats = dict(Counter(source.format for source in found.sources))
    counts = Counts()
    if totals := usable_totals(job, loaded, found.sources):
        add_totals(counts, totals)
    tasks = split_into_tasks(found.sources, totals)
    with schedule(job, tasks, jobs if space.can_be_sent else 1, scheduler, progress) as run:
        read = run.first_pass(tasks)
        for task in read:
            counts.add(task.counts)
            for fires in task.fires:
                add_fires(result, fires)
        add_damage(result, tasks, [task.damage for task in read])
        set_aside = [task.set_aside for task in read]
        read.clear()  # The identities and the sessions' ids are no longer needed, and may be large.
        for fires in run.second_pass(set_aside):
            add_fires(result, fires)
    conclude(result, counts)
    return result


def sessions(
    paths: Paths,
    *,
    workspace: Workspace | str | os.PathLike[str] | None = None,
    options: ReadOptions | None = None,
    only: Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
) -> Iterator[tuple[str, Iterator[Message | ToolCall]]]:
    """Goes through archives a session at a time, and runs no card.

    Args:
        paths: Archives: files, folders, ZIPs or database URLs.
        workspace: Whose `triggers/machinery.yaml` says who wrote user-role text.
        options: As for `replay`.
        only: The ids of the sessions that are wanted. By default, all.
        jobs: As for `replay`.
        scheduler: As for `replay`.
        progress: As for `replay`.

    Yields:
        Each session's id, and its events in order, as guards are shown them. Read those before asking for the next.
    """
    folder = Workspace(_workspace(workspace).root)
    job = Job(_new_id(), folder, keep_all=True, only_sessions=None if only is None else frozenset(only))
    machinery = load_job(job).machinery
    tasks = split_into_tasks(find(paths, options).sources)

    with schedule(job, tasks, jobs, scheduler, progress) as run:
        set_aside = [task.set_aside for task in run.first_pass(tasks)]
        with closing(in_session_order(set_aside, run.scratch)) as rows:
            for session, its_rows in groupby(rows, itemgetter(0)):
                yield session, session_events(its_rows, machinery)


def _new_id() -> str:
    return os.urandom(8).hex()


def _workspace(
    given: "Guards | Workspace | str | os.PathLike[str] | None", speaker: Speaker | None = None
) -> Workspace:
    if isinstance(given, str | os.PathLike | None):
        return Workspace(given).with_speaker(speaker)
    return (given if isinstance(given, Workspace) else given.workspace).with_speaker(speaker)
