"""Fixes the model and its settings for a sealed split, before any call is made."""

from typing import Any

from agentguard.bench.agents import Agent, load_agent
from agentguard.bench.runs import canonical_hash
from agentguard.errors import InputError
from agentguard.reopening.pilot import PROTOCOL
from agentguard.reopening.pilot.conditions import PROMPT_HASH
from agentguard.reopening.pilot.generator import Split
from agentguard.reopening.pilot.study import COMMAND, Study
from agentguard.support.parsing import Strict

MAX_INPUT_TOKENS = 8192
MAX_OUTPUT_TOKENS = 1024

_OLLAMA_SAMPLING = {
    "temperature": 0,
    "seed": 0,
    "num_predict": MAX_OUTPUT_TOKENS,
    "num_ctx": MAX_INPUT_TOKENS + MAX_OUTPUT_TOKENS,  # Room for both caps, so that Ollama never cuts a prompt.
}


class ModelLock(Strict):
    """The model and settings of a run. It is stored as the run's plan, so it cannot change once it is written.

    Attributes:
        seal: The hash of the split's seal.
        prompts: The hash of the instructions.
        sampling: Ollama's options. Empty for any other model, which has its own settings.
        json_mode: Whether Ollama constrains replies to JSON.
        timeout: Seconds for each call.
        provider_reruns: How often a call that the provider never answered may be sent again.
    """

    protocol: str = PROTOCOL
    seal: str
    prompts: str = PROMPT_HASH
    model: str
    model_version: str
    provider: str
    sampling: dict[str, Any]
    json_mode: bool
    timeout: float
    max_input_tokens: int = MAX_INPUT_TOKENS
    max_output_tokens: int = MAX_OUTPUT_TOKENS
    provider_reruns: int


def lock_model(
    study: Study, split: Split, model: str | None, *, version: str = "", timeout: float, json_mode: bool, reruns: int
) -> ModelLock:
    """Writes the split's model lock, and returns it.

    Args:
        study: The study.
        split: A split of it that is sealed.
        model: As `load_agent` takes it.
        version: The model's version, for when that cannot be looked up.
        timeout: Seconds for each call.
        json_mode: Have Ollama constrain replies to JSON.
        reruns: Further tries for a call that the provider never answered.

    Raises:
        InputError: If the settings do not fit the model, or the split is already locked to others.
    """
    seal_hash = canonical_hash(study.sealed(split).model_dump())
    agent = _load_agent(model, timeout, json_mode)
    if not (agent.version or version):
        raise InputError(f"the version of {agent.name} cannot be looked up. State it with --model-version.")
    if json_mode and agent.provider != "ollama":
        raise InputError("--json-mode is for Ollama models")
    lock = ModelLock(
        seal=seal_hash,
        model=agent.name,
        model_version=agent.version or version,
        provider=agent.provider,
        sampling=_OLLAMA_SAMPLING if agent.provider == "ollama" else {},
        json_mode=json_mode,
        timeout=timeout,
        provider_reruns=reruns,
    )
    with study.run(split).started(lock):  # This writes the lock, or checks it against the one that is there.
        return lock


def read_model_lock(study: Study, split: Split) -> ModelLock:
    """The split's model lock. Raises `InputError` if there is none, or it was made for another seal."""
    seal, run = study.sealed(split), study.run(split)
    if not run.plan_path.exists():
        raise InputError(f"{run.path}: no model is locked. Lock one with: {COMMAND} lock --split {split} --model MODEL")
    lock = run.plan(ModelLock)
    if lock.seal != canonical_hash(seal.model_dump()):
        raise InputError(f"{run.path / 'seal.json'}: this is not the seal that the model was locked to")
    return lock


def load_locked_agent(lock: ModelLock, threads: int | None = None) -> Agent:
    """Sets up the model as it was locked. Raises `InputError` if its version has changed since."""
    agent = _load_agent(lock.model, lock.timeout, lock.json_mode, threads)
    if agent.version and agent.version != lock.model_version:
        raise InputError(f"{lock.model} is now version {agent.version[:12]}, not the one that was locked")
    return agent


def _load_agent(model: str | None, timeout: float, json_mode: bool, threads: int | None = None) -> Agent:
    schema = {"type": "object"} if json_mode else None
    return load_agent(model, timeout=timeout, attempts=1, threads=threads, schema=schema, **_OLLAMA_SAMPLING)
