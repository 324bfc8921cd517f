"""Calls the locked model within a budget, once for each instance, condition and stage, and logs every call."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentguard.bench.agents import Agent, Messages
from agentguard.bench.runs import BatchProgress, RunFolder
from agentguard.errors import InputError
from agentguard.live.runtime import benched
from agentguard.models import ModelError, ModelTimeout, Reply
from agentguard.reopening.pilot.conditions import PROMPT_HASH, STAGES, Condition, Instance, check_parity, in_prose
from agentguard.reopening.pilot.generator import Split
from agentguard.reopening.pilot.model_lock import ModelLock, load_locked_agent, read_model_lock
from agentguard.reopening.pilot.outputs import ModelOutput, OutputFailure, read_output
from agentguard.reopening.pilot.study import COMMAND, Study
from agentguard.support.parsing import FormatVersion, Strict

_LOG = "calls.jsonl"


class CallKey(NamedTuple):
    """Which call is meant, whatever the attempt. `instance` is an instance's id."""

    instance: str
    condition: Condition
    stage: int


class PilotCall(Strict):
    """One line of `calls.jsonl`.

    A call is logged twice: as a provider failure when it is sent, and again with its outcome. So a crash hides no call.
    """

    v: FormatVersion = 1
    instance: str
    condition: Condition
    stage: int
    attempt: int
    prompt: str | None = None
    text: str = ""
    failure: OutputFailure | None = "provider_failure"
    error: str | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0

    @property
    def key(self) -> CallKey:
        """Its instance, condition and stage."""
        return CallKey(self.instance, self.condition, self.stage)


class CallLog:
    """The calls that a run has made, and what follows from them.

    Attributes:
        attempts: The latest line of each attempt, by its key and its number.
    """

    def __init__(self, run: RunFolder, lock: ModelLock) -> None:
        self._run = run
        self._reruns = lock.provider_reruns
        self.attempts = {(call.key, call.attempt): call for call in run.resume(_LOG, PilotCall)}
        self._latest = {call.key: call for call in self.attempts.values()}

    def add(self, call: PilotCall) -> None:
        """Logs a call. It takes the place of an earlier line for the same attempt."""
        self._run.append(_LOG, call)
        self.attempts[call.key, call.attempt] = call
        self._latest[call.key] = call

    def next_attempt(self, key: CallKey) -> int:
        """The number for another attempt at this call, from 1."""
        if key not in self._latest:
            return 1
        return self._latest[key].attempt + 1

    def output(self, instance: Instance, condition: Condition, stage: int) -> ModelOutput | None:
        """What came of a call, or None while it is still to be made or may be sent again."""
        if stage == 2 and condition != "H":
            first = self.output(instance, condition, 1)
            if first is not None and first.handoff is None:
                return ModelOutput("lost_to_handoff")
        call = self._latest.get(CallKey(instance.id, condition, stage))
        if call is None or (call.failure == "provider_failure" and call.attempt <= self._reruns):
            return None
        return read_output(call.text, instance.record.premises, prose=in_prose(condition), failure=call.failure)

    def due(self, instances: Iterable[Instance]) -> Iterator[tuple[Instance, Condition, int]]:
        """Yields the instance, condition and stage of each call that is still to be made, in the protocol's order.

        It is lazy, so a second call drops out if the first, made in the meantime, left no handoff.
        """
        for instance in instances:
            for condition in instance.order:
                for stage in STAGES:
                    if self.output(instance, condition, stage) is None:
                        yield instance, condition, stage

    def usage(self, instances: Sequence[Instance], condition: Condition, stage: int) -> dict[str, float]:
        """The total calls, errors, tokens and seconds of every attempt at these instances."""
        keys = {CallKey(instance.id, condition, stage) for instance in instances}
        calls = [call for (key, _), call in self.attempts.items() if key in keys]
        return {
            "calls": len(calls),
            "errors": sum(call.failure is not None for call in calls),
            "tokens_in": sum(call.tokens_in for call in calls),
            "tokens_out": sum(call.tokens_out for call in calls),
            "seconds": round(sum(call.seconds for call in calls), 3),
        }


def make_calls(
    study: Study,
    split: Split,
    instances: Sequence[Instance],
    budget: int,
    progress: BatchProgress,
    threads: int | None = None,
) -> None:
    """Makes the calls that are still due, and logs them in the split's folder.

    Args:
        study: The study.
        split: A split of it that is sealed and has a model lock.
        instances: Those of its instances to run.
        budget: The most calls that the run may make, earlier ones included.
        progress: Is called before each call, and at the end.
        threads: CPU threads for Ollama.

    Raises:
        InputError: Before any call, if the protocol's conditions are not met or the budget may not be enough.
        ModelError: If the provider fails. The calls so far are kept.
    """
    lock, run = read_model_lock(study, split), study.run(split)
    if lock.prompts != PROMPT_HASH:
        raise InputError(f"{run.path}: the model was locked to the prompts of another release. Start a new study.")
    if split == "evaluation" and not study.reviews():
        raise InputError(f"the expected answers must be checked before the evaluation. See them with: {COMMAND} review")
    for instance in instances:
        check_parity(instance)
    with run.started(lock):
        log = CallLog(run, lock)
        spent, due = len(log.attempts), len(list(log.due(instances)))
        if due and spent + due > budget:
            raise InputError(f"the budget is {budget} calls, but {spent} are spent and up to {due} more are due")
        agent = load_locked_agent(lock, threads)
        for done, (instance, condition, stage) in enumerate(log.due(instances)):
            progress(split, done, due)
            _make_call(log, agent, lock, instance, condition, stage)
        progress(split, due, due)


def _make_call(
    log: CallLog, agent: Agent, lock: ModelLock, instance: Instance, condition: Condition, stage: int
) -> None:
    first = log.output(instance, condition, 1)
    prompt = instance.prompt(condition, stage, first.handoff if first else None)
    attempt = log.next_attempt(CallKey(instance.id, condition, stage))
    sent = PilotCall(instance=instance.id, condition=condition, stage=stage, attempt=attempt)
    log.add(sent)
    finished = _send(sent, prompt, agent, lock)
    log.add(finished)
    if finished.failure == "provider_failure":
        raise ModelError(f"{instance.id} {condition}: {finished.error}")


def _send(call: PilotCall, prompt: Messages, agent: Agent, lock: ModelLock) -> PilotCall:
    """Returns the call with its prompt and its outcome filled in."""
    call = call.model_copy(update={"prompt": prompt[-1]["content"]})
    try:
        with benched():
            reply = agent.ask(prompt)
    except Exception as error:
        timed_out = isinstance(error, ModelTimeout) or "Timeout" in type(error).__name__
        failure = "timeout" if timed_out else "provider_failure"
        return call.model_copy(update={"failure": failure, "error": str(error) or type(error).__name__})
    return call.model_copy(
        update={
            "text": reply.text,
            "failure": _limit_exceeded(reply, lock),
            "tokens_in": reply.tokens_in,
            "tokens_out": reply.tokens_out,
            "seconds": round(reply.seconds, 3),
        }
    )


def _limit_exceeded(reply: Reply, lock: ModelLock) -> OutputFailure | None:
    if reply.seconds > lock.timeout:
        return "timeout"
    if reply.cut_off or reply.tokens_in > lock.max_input_tokens or reply.tokens_out > lock.max_output_tokens:
        return "resource_exhaustion"
    return None
