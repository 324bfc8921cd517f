"""Ollama, with a time limit, bounded retries and errors that say what to run."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
import ollama
import pydantic
import tenacity

from agentguard.errors import InputError

T = TypeVar("T")

# Ollama's default is often 4,096, and it drops older messages without a word.
CONTEXT_TOKENS = 8192

# With these, Ollama says that it moved the model in or out of memory, and generated nothing.
_NOT_A_REPLY = ("load", "unload")
# How LangChain's ValueError starts if a stream held no reply.
_EMPTY_STREAM = ("No data received from Ollama stream", "No generations found in stream", "No generation chunks")


class ModelError(InputError):
    """The model gave no answer. This is never a result."""


class ModelTimeout(ModelError):
    """The server was reached, but the model did not answer in time."""


class ModelUnfinished(ModelError):
    """The server answered, but its reply was empty, damaged or broken off. Reaching the token limit is not this."""

    def __init__(self, model: str, cause: str) -> None:
        super().__init__(f"Ollama did not finish the reply from {model}: {cause}. Try again, or read Ollama's log.")


@dataclass(frozen=True)
class Reply:
    """What a model answered.

    Attributes:
        text: The reply itself.
        tokens_in: The length of the prompt, or 0 if unknown.
        tokens_out: The length of the reply, or 0 if unknown.
        seconds: How long it took.
        cut_off: Whether it ran into the token limit.
    """

    text: str
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0
    cut_off: bool = False


def model_name(given: str | None = None) -> str:
    """The name of the model to use.

    Args:
        given: The name that the user gave, if any.

    Returns:
        `given`, or else the value of AGENTGUARD_MODEL.

    Raises:
        InputError: If neither names a model.
    """
    if name := given or os.environ.get("AGENTGUARD_MODEL"):
        return name
    raise InputError("no model is named. Pass --model or set AGENTGUARD_MODEL; `ollama list` shows yours.")


def call_ollama(call: Callable[[], T], model: str, *, attempts: int = 3) -> T:
    """Makes one request to Ollama, and tries again after a lost connection, a busy server or an unfinished reply.

    Args:
        call: Makes the request, through any client that is built on the `ollama` package.
        model: The model's name, for error messages.
        attempts: How often to try in all.

    Returns:
        What `call` returns.

    Raises:
        ModelError: If the request fails, with a message that says what to run. A timeout is a `ModelTimeout`,
            and an unfinished reply is a `ModelUnfinished`. A `ChatOllama` hides some of those, unless it has
            `agentguard.graph.unfinished.RequireFinished()` among its callbacks.

    Example:
        >>> reply = call_ollama(lambda: chat_model.invoke(messages), "llama3.2")
    """
    host = os.environ.get("OLLAMA_HOST", "127.0.0.1:11434")
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_transient),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(multiplier=0.25, max=4),
        reraise=True,
    )
    try:
        return retrying(lambda: _finished_result(call, model))
    except httpx.TimeoutException:
        raise ModelTimeout(f"{model} gave no answer in time. Allow it longer, or use a smaller model.") from None
    except (ConnectionError, httpx.TransportError):
        raise ModelError(f"Ollama is not answering at {host}. Start it with: ollama serve") from None
    except ollama.ResponseError as error:
        if error.status_code == httpx.codes.NOT_FOUND:
            raise ModelError(f"Ollama has no model {model!r}. Get it with: ollama pull {model}") from None
        raise ModelError(f"Ollama refused the request for {model}: {error.error}") from None


def require_finished(model: str, done: bool, reason: str | None) -> None:
    """Raises `ModelUnfinished` unless a reply's `done` and `done_reason` say that the model wrote it to the end."""
    if not done:
        raise ModelUnfinished(model, "it broke off")
    if reason in _NOT_A_REPLY:
        raise ModelUnfinished(model, f"it only reported {reason!r}")


def _finished_result(call: Callable[[], T], model: str) -> T:
    try:
        result = call()
    except ValueError as error:
        if not _is_unreadable_reply(error):
            raise
        raise ModelUnfinished(model, "what it sent was empty or damaged") from None
    if isinstance(result, ollama.ChatResponse):
        # Some servers that imitate Ollama leave `done` out of a whole reply.
        has_content = bool(result.message.content or result.message.tool_calls)
        require_finished(model, has_content if result.done is None else result.done, result.done_reason)
    return result


def _is_unreadable_reply(error: ValueError) -> bool:
    if isinstance(error, pydantic.ValidationError):
        return error.title == ollama.ChatResponse.__name__
    return isinstance(error, json.JSONDecodeError) or str(error).startswith(_EMPTY_STREAM)


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, ollama.ResponseError):
        return error.status_code in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.SERVICE_UNAVAILABLE)
    return isinstance(error, ModelUnfinished | ConnectionError | httpx.NetworkError | httpx.RemoteProtocolError)


class Ollama:
    """One model on the server that OLLAMA_HOST names.

    Args:
        model: Its name. By default, the value of AGENTGUARD_MODEL.
        timeout: Seconds to wait for a reply.
        attempts: How often to try a request, after a lost connection, a busy server or an unfinished reply.

    Example:
        >>> Ollama("llama3.2").chat([{"role": "user", "content": "Say hello."}]).text
        'Hello!'
    """

    def __init__(self, model: str | None = None, *, timeout: float = 300, attempts: int = 3) -> None:
        self.model = model_name(model)
        self._attempts = attempts
        self._client = ollama.Client(timeout=timeout)

    def check(self) -> list[str]:
        """Checks that the server is up and has the model.

        Returns:
            What the model can do, such as "tools".

        Raises:
            ModelError: If the server is down or lacks the model.
        """
        return call_ollama(lambda: self._client.show(self.model), self.model, attempts=1).capabilities or []

    def chat(
        self, messages: Sequence[Mapping[str, Any]], *, schema: dict[str, Any] | None = None, **options: Any
    ) -> Reply:
        """Asks for one reply.

        Args:
            messages: The conversation, as dictionaries with `role` and `content`.
            schema: A JSON Schema that the reply must follow.
            **options: Ollama's own, such as `num_predict`. `temperature` is 0 and `num_ctx` is `CONTEXT_TOKENS`
                unless they are given.

        Returns:
            The reply's text, with its tokens and time.

        Raises:
            ModelError: If there is no reply, or Ollama did not finish it.
        """
        settings = {"temperature": 0, "num_ctx": CONTEXT_TOKENS} | options
        start = time.perf_counter()
        response = call_ollama(
            lambda: self._client.chat(self.model, messages, format=schema, options=settings, think=False),
            self.model,
            attempts=self._attempts,
        )
        return Reply(
            text=response.message.content or "",
            tokens_in=response.prompt_eval_count or 0,
            tokens_out=response.eval_count or 0,
            seconds=time.perf_counter() - start,
            cut_off=response.done_reason == "length",
        )
