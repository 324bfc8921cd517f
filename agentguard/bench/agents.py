"""Whatever answers: an Ollama model, a LangChain chat model, a compiled graph or a function."""

import asyncio
import inspect
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import ollama

from agentguard.errors import InputError
from agentguard.live.runtime import benched
from agentguard.messages import text_of
from agentguard.models import Ollama, Reply, call_ollama, model_name
from agentguard.support.files import read_bytes, sha256
from agentguard.support.imports import import_object

Messages: TypeAlias = list[dict[str, Any]]

# Where providers say why a reply ended, and what they say if it ran into the token limit.
_STOP_REASON_KEYS = ("done_reason", "finish_reason", "stop_reason")
_OUT_OF_TOKENS = ("length", "max_tokens")


@dataclass(frozen=True)
class Agent:
    """Any kind of model or agent, behind one function.

    Attributes:
        name: As the user gave it with `--model`.
        provider: Which kind it is. "python" is the user's own object.
        version: An Ollama model's digest, or the hash of the file that defines the agent. Empty if unknown.
        ask: Takes a conversation as role and content dictionaries, and returns the next reply.
    """

    name: str
    provider: Literal["ollama", "langchain", "python"]
    version: str
    ask: Callable[[Messages], Reply]

    def with_repeat_penalty(self, penalty: float | None) -> "Agent":
        """The same agent with that option in each request, if it is an Ollama model and there is a penalty."""
        if self.provider != "ollama" or penalty is None:
            return self
        ask: Callable[..., Reply] = self.ask
        return replace(self, ask=partial(ask, repeat_penalty=penalty))


def load_agent(
    given: str | None, *, timeout: float = 300, attempts: int = 3, threads: int | None = None, **options: Any
) -> Agent:
    """Sets up the agent that `--model` names. The keyword arguments apply to Ollama models alone.

    Args:
        given: `file.py:name`, `python:module:name`, `langchain:provider:model`, or else an Ollama model.
            With None, AGENTGUARD_MODEL is read.
        timeout: Seconds to wait for a reply.
        attempts: How often to try a request whose fault may pass.
        threads: CPU threads for the model.
        **options: Passed to `Ollama.chat` with each request.

    Raises:
        InputError: If the agent cannot be found or set up.
    """
    name = model_name(given)
    if name.startswith("langchain:"):
        return _load_langchain(name)
    if name.startswith("python:") or ".py:" in name or name.endswith(".py"):
        return _load_python(name)
    if threads:
        options["num_thread"] = threads
    client = Ollama(name, timeout=timeout, attempts=attempts)
    client.check()
    return Agent(name, "ollama", _ollama_digest(name, timeout), partial(client.chat, **options))


def _ollama_digest(name: str, timeout: float) -> str:
    for listed in call_ollama(ollama.Client(timeout=timeout).list, name).models:
        if listed.model in (name, f"{name}:latest"):
            return listed.digest or ""
    return ""


def _load_langchain(name: str) -> Agent:
    from langchain.chat_models import init_chat_model

    try:
        model = init_chat_model(name.removeprefix("langchain:"))
    except Exception as error:
        raise InputError(f"cannot set up {name}: {error}") from error
    return Agent(name, "langchain", "", partial(_ask, model))


def _load_python(name: str) -> Agent:
    reference = name.removeprefix("python:")
    source = reference.rpartition(":")[0]
    is_file = source.endswith(".py")
    # As `python FILE.py` and `python -m MODULE` do, so that the agent finds the modules beside it.
    folder = str(Path(source).absolute().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    with benched(), redirect_stdout(sys.stderr):  # It may load its prompts as it is imported.
        target = import_object(reference, Path.cwd())
    if not (hasattr(target, "invoke") or callable(target)):
        hint = "Call .compile() on it." if hasattr(target, "compile") else "Name a chat model, graph or function."
        raise InputError(f"{reference} is a {type(target).__name__}, which cannot answer. {hint}")
    file = source if is_file else getattr(sys.modules[source], "__file__", None)
    version = sha256(read_bytes(Path(file))) if file else ""
    return Agent(name, "python", version, partial(_ask, target))


def _ask(target: Any, messages: Messages) -> Reply:
    """Runs a chat model, graph or function once. The text is its last message's, and the tokens are those of all."""
    start = time.perf_counter()
    # What the agent prints is no part of a command's output. A card's call on another thread may outlast its turn,
    # and would then put back the wrong stream, so `ArmRunner` redirects for those.
    on_main_thread = threading.current_thread() is threading.main_thread()
    with redirect_stdout(sys.stderr) if on_main_thread else nullcontext():
        added = _run(target, messages)
    seconds = time.perf_counter() - start
    last = added[-1] if added else ""
    metadata = getattr(last, "response_metadata", {})
    return Reply(
        text=_text(last),
        tokens_in=_count_tokens(added, "input_tokens"),
        tokens_out=_count_tokens(added, "output_tokens"),
        seconds=seconds,
        cut_off=any(metadata.get(key) in _OUT_OF_TOKENS for key in _STOP_REASON_KEYS),
    )


def _run(target: Any, messages: Messages) -> Sequence[Any]:
    """The messages, or the text, that the target adds to the conversation."""
    if hasattr(target, "get_state"):
        return _run_graph(target, messages)
    if hasattr(target, "with_config"):  # A LangChain runnable.
        return [target.invoke(messages, _config())]
    call = getattr(target, "invoke", target)
    output = call(messages)
    if inspect.iscoroutine(output):
        output = asyncio.run(output)
    return [output]


def _run_graph(graph: Any, messages: Messages) -> Sequence[Any]:
    """The messages that the graph added, on a thread of its own."""
    thread = f"bench-{uuid.uuid4().hex}"
    given = {f"{thread}-{index}": message for index, message in enumerate(messages)}
    state = {"messages": [message | {"id": id} for id, message in given.items()]}
    try:
        result = graph.invoke(state, _config(thread_id=thread))
    except TypeError as error:
        if "No synchronous function" not in str(error):
            raise
        result = asyncio.run(graph.ainvoke(state, _config(thread_id=f"{thread}-async")))
    return [message for message in result["messages"] if _message_id(message) not in given]


def _config(**configurable: str) -> Any:
    from agentguard.graph.unfinished import RequireFinished

    return {"configurable": configurable, "callbacks": [RequireFinished()]}


def _message_id(message: Any) -> object:
    if isinstance(message, Mapping):
        return message.get("id")
    return getattr(message, "id", None)


def _text(output: Any) -> str:
    content = output.get("content") if isinstance(output, Mapping) else getattr(output, "content", output)
    if not isinstance(content, str | list):  # Scored as a miss, a fault in the wiring would pass for a result.
        raise TypeError(f"the agent returned a {type(output).__name__}, which is neither text nor a message")
    return text_of(content)


def _count_tokens(messages: Sequence[Any], kind: str) -> int:
    usages = [getattr(message, "usage_metadata", None) or {} for message in messages]
    return sum(usage.get(kind, 0) for usage in usages)
