"""The model phase: one locked model, a budget, one pass, and a receipt for every call."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, TypeAlias

from agentguard.bench.agents import Agent, Messages, load_agent
from agentguard.bench.runs import Progress, Run, canonical_hash
from agentguard.errors import InputError
from agentguard.live.runtime import benched
from agentguard.models import ModelError, ModelTimeout
from agentguard.reopening.pilot import PROTOCOL
from agentguard.reopening.pilot.conditions import PROMPT_HASH, STAGES, Condition, Instance, check_parity, in_prose
from agentguard.reopening.pilot.generator import Split
from agentguard.reopening.pilot.reading import Failure, Reading, read
from agentguard.reopening.pilot.study import COMMAND, Study
from agentguard.support.parsing import Strict

MAX_INPUT_TOKENS = 8192
MAX_OUTPUT_TOKENS = 1024

Key: TypeAlias = tuple[str, Condition, int]

# Room for both caps, so that Ollama never cuts a prompt without a word.
_SAMPLING = {
    "temperature": 0,
    "seed": 0,
    "num_predict": MAX_OUTPUT_TOKENS,
    "num_ctx": MAX_INPUT_TOKENS + MAX_OUTPUT_TOKENS,
}


class Lock(Strict):
    """The model-phase addendum. It is the run's plan, so it cannot change once it is written."""

    protocol: str = PROTOCOL
    seal: str
    prompts: str = PROMPT_HASH
    model: str
    model_version: str
    provider: str
    sampling: dict[str, Any]  # Empty where the model is the user's own object, which has its own settings.
    json_mode: bool
    timeout: float
    max_input_tokens: int = MAX_INPUT_TOKENS
    max_output_tokens: int = MAX_OUTPUT_TOKENS
    provider_reruns: int  # How often a call that the provider never answered may be sent again.


class Call(Strict):
    """Logged once as it is sent, as a provider failure, and again with its outcome. So a crash hides no call."""

    v: Literal[1] = 1
    instance: str
    condition: Condition
    stage: int
    attempt: int
    prompt: str | None = None
    text: str = ""
    failure: Failure | None = "provider_failure"
    error: str | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0

    @property
    def key(self) -> Key:
        return self.instance, self.condition, self.stage


class Calls:
    """The calls of one run, and what follows from them."""

    def __init__(self, run: Run, lock: Lock) -> None:
        self._run, self._lock = run, lock
        self.made = {(call.key, call.attempt): call for call in run.resume("calls.jsonl", Call)}
        self._last = {call.key: call for call in self.made.values()}

    def add(self, call: Call) -> None:
        self._run.append("calls.jsonl", call)
        self.made[call.key, call.attempt] = self._last[call.key] = call

    def attempts(self, key: Key) -> int:
        return self._last[key].attempt if key in self._last else 0

    def reading(self, instance: Instance, condition: Condition, stage: int) -> Reading | None:
        """None while the call is still to be made."""
        if stage == 2 and condition != "H":
            first = self.reading(instance, condition, 1)
            if first and first.handoff is None:
                return Reading("lost_to_handoff")
        call = self._last.get((instance.id, condition, stage))
        if not call or (call.failure == "provider_failure" and call.attempt <= self._lock.provider_reruns):
            return None
        return read(call.text, instance.record.premises, prose=in_prose(condition), failure=call.failure)

    def waiting(self, instances: Iterable[Instance]) -> Iterator[tuple[Instance, Condition, int]]:
        """In the protocol's order. It is lazy, so a second call drops out once its first has failed."""
        for instance in instances:
            for condition in instance.order:
                yield from ((instance, condition, n) for n in STAGES if not self.reading(instance, condition, n))

    def usage(self, instances: Sequence[Instance], condition: Condition, stage: int) -> dict[str, float]:
        keys = {(instance.id, condition, stage) for instance in instances}
        total: Counter[str] = Counter(calls=0, errors=0, tokens_in=0, tokens_out=0)
        calls = [call for call in self.made.values() if call.key in keys]
        for call in calls:
            total.update(calls=1, errors=bool(call.failure), tokens_in=call.tokens_in, tokens_out=call.tokens_out)
        return {**total, "seconds": round(sum(call.seconds for call in calls), 3)}


def lock_model(
    study: Study, split: Split, model: str | None, *, version: str = "", timeout: float, json_mode: bool, reruns: int
) -> Lock:
    seal = canonical_hash(study.sealed(split).model_dump())
    agent = _agent(model, timeout, json_mode)
    if not (agent.version or version):
        raise InputError(f"the version of {agent.name} cannot be looked up. State it with --model-version.")
    if json_mode and agent.provider != "ollama":
        raise InputError("--json-mode is for Ollama models")
    lock = Lock(
        seal=seal,
        model=agent.name,
        model_version=agent.version or version,
        provider=agent.provider,
        sampling=_SAMPLING if agent.provider == "ollama" else {},
        json_mode=json_mode,
        timeout=timeout,
        provider_reruns=reruns,
    )
    with study.run(split).started(lock):
        return lock


def locked(study: Study, split: Split) -> Lock:
    seal, run = study.sealed(split), study.run(split)
    if not (run.path / "plan.json").exists():
        raise InputError(f"{run.path}: no model is locked. Lock one with: {COMMAND} lock --split {split} --model MODEL")
    lock = run.plan(Lock)
    if lock.seal != canonical_hash(seal.model_dump()):
        raise InputError(f"{run.path / 'seal.json'}: this is not the seal that the model was locked to")
    return lock


def collect(
    study: Study,
    split: Split,
    instances: Sequence[Instance],
    budget: int,
    progress: Progress,
    threads: int | None = None,
) -> None:
    """Makes the calls that are still due. `budget` caps all the calls of the run, earlier ones included."""
    lock, run = locked(study, split), study.run(split)
    if lock.prompts != PROMPT_HASH:
        raise InputError(f"{run.path}: the model was locked to the prompts of another release. Start a new study.")
    if split == "evaluation" and not study.reviews():
        raise InputError(f"the labels must be inspected before the evaluation. See them with: {COMMAND} review")
    for instance in instances:
        check_parity(instance)
    with run.started(lock):
        calls = Calls(run, lock)
        spent, due = len(calls.made), len(list(calls.waiting(instances)))
        if due and spent + due > budget:
            raise InputError(f"the budget is {budget} calls, but {spent} are spent and up to {due} more are due")
        agent = _agent(lock.model, lock.timeout, lock.json_mode, threads)
        if agent.version and agent.version != lock.model_version:
            raise InputError(f"{lock.model} is now version {agent.version[:12]}, not the one that was locked")
        for done, (instance, condition, stage) in enumerate(calls.waiting(instances)):
            progress(split, done, due)
            first = calls.reading(instance, condition, 1)
            prompt = instance.prompt(condition, stage, first.handoff if first else None)
            attempt = calls.attempts((instance.id, condition, stage)) + 1
            sent = Call(instance=instance.id, condition=condition, stage=stage, attempt=attempt)
            calls.add(sent)
            call = sent.model_copy(update={"prompt": prompt[-1]["content"], **_outcome(agent, prompt, lock)})
            calls.add(call)
            if call.failure == "provider_failure":
                raise ModelError(f"{instance.id} {condition}: {call.error}")
        progress(split, due, due)


def _agent(model: str | None, timeout: float, json_mode: bool, threads: int | None = None) -> Agent:
    schema = {"type": "object"} if json_mode else None
    return load_agent(model, timeout=timeout, attempts=1, threads=threads, schema=schema, **_SAMPLING)


def _outcome(agent: Agent, prompt: Messages, lock: Lock) -> dict[str, Any]:
    try:
        with benched():
            reply = agent.ask(prompt)
    except Exception as error:
        late = isinstance(error, ModelTimeout) or "Timeout" in type(error).__name__
        return {"failure": "timeout" if late else "provider_failure", "error": str(error) or type(error).__name__}
    over = reply.cut_off or reply.tokens_in > lock.max_input_tokens or reply.tokens_out > lock.max_output_tokens
    return {
        "text": reply.text,
        "failure": "timeout" if reply.seconds > lock.timeout else "resource_exhaustion" if over else None,
        "tokens_in": reply.tokens_in,
        "tokens_out": reply.tokens_out,
        "seconds": round(reply.seconds, 3),
    }
