"""Whatever answers: an Ollama model, a LangChain chat model, a compiled graph or a function."""

import asyncio
import inspect
import sys
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Agent:
    name: str
    provider: Literal["ollama", "langchain", "python"]
    version: str  # An Ollama model's digest, or the hash of the file that defines the agent. Empty if unknown.
    ask: Callable[[Messages], Reply]


def load_agent(
    given: str | None, *, timeout: float = 300, attempts: int = 3, threads: int | None = None, **options: Any
) -> Agent:
    """`file.py:name`, `python:module:name`, `langchain:provider:model`, or else an Ollama model with its `options`."""
    name = model_name(given)
    if name.startswith("langchain:"):
        from langchain.chat_models import init_chat_model

        try:
            return Agent(name, "langchain", "", partial(_ask, init_chat_model(name.removeprefix("langchain:"))))
        except Exception as error:
            raise InputError(f"cannot set up {name}: {error}") from error
    if name.startswith("python:") or ".py:" in name or name.endswith(".py"):
        return _own(name)
    if threads:
        options["num_thread"] = threads
    client = Ollama(name, timeout=timeout, attempts=attempts)
    client.check()
    listed = call_ollama(ollama.Client(timeout=timeout).list, name).models
    digest = next((each.digest for each in listed if each.model in (name, f"{name}:latest")), None)
    return Agent(name, "ollama", digest or "", partial(client.chat, **options))


def _own(name: str) -> Agent:
    reference = name.removeprefix("python:")
    source = reference.rpartition(":")[0]
    # As `python FILE.py` and `python -m MODULE` do, so that the agent finds the modules beside it.
    folder = str(Path(source).absolute().parent if source.endswith(".py") else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    with benched(), redirect_stdout(sys.stderr):  # It may load its prompts as it is imported.
        target = import_object(reference, Path.cwd())
    if not (hasattr(target, "invoke") or callable(target)):
        hint = "Call .compile() on it." if hasattr(target, "compile") else "Name a chat model, graph or function."
        raise InputError(f"{reference} is a {type(target).__name__}, which cannot answer. {hint}")
    file = source if source.endswith(".py") else getattr(sys.modules[source], "__file__", None)
    return Agent(name, "python", sha256(read_bytes(Path(file))) if file else "", partial(_ask, target))


def _ask(target: Any, messages: Messages) -> Reply:
    start = time.perf_counter()
    with redirect_stdout(sys.stderr):  # What the agent prints is no part of a command's output.
        if hasattr(target, "get_state"):
            new = _run_graph(target, messages)
        else:
            output = getattr(target, "invoke", target)(messages)
            new = [asyncio.run(output) if inspect.iscoroutine(output) else output]
    seconds = time.perf_counter() - start
    last = new[-1] if new else ""
    content = last.get("content") if isinstance(last, Mapping) else getattr(last, "content", last)
    if not isinstance(content, str | list):  # Scored as a miss, a fault in the wiring would pass for a result.
        raise TypeError(f"the agent returned a {type(last).__name__}, which is neither text nor a message")
    usage = [getattr(message, "usage_metadata", None) or {} for message in new]
    metadata = getattr(last, "response_metadata", {})
    return Reply(
        text_of(content),
        sum(each.get("input_tokens", 0) for each in usage),
        sum(each.get("output_tokens", 0) for each in usage),
        seconds,
        any(metadata.get(key) in ("length", "max_tokens") for key in ("done_reason", "finish_reason", "stop_reason")),
    )


def _run_graph(graph: Any, messages: Messages) -> Sequence[Any]:
    """The messages that the graph added, on a thread of its own."""
    thread = f"bench-{uuid.uuid4().hex}"
    given = {f"{thread}-{index}": message for index, message in enumerate(messages)}
    state = {"messages": [message | {"id": id} for id, message in given.items()]}
    try:
        result = graph.invoke(state, {"configurable": {"thread_id": thread}})
    except TypeError as error:
        if "No synchronous function" not in str(error):
            raise
        result = asyncio.run(graph.ainvoke(state, {"configurable": {"thread_id": f"{thread}-async"}}))
    ids = [each.get("id") if isinstance(each, Mapping) else getattr(each, "id", None) for each in result["messages"]]
    return [message for id, message in zip(ids, result["messages"], strict=True) if id not in given]
