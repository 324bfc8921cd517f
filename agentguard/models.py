"""Ollama, with a time limit, bounded retries and errors that say what to run."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
import ollama
import tenacity

from agentguard.errors import InputError

T = TypeVar("T")

# Ollama's default is often 4,096, and it drops older messages without a word.
CONTEXT_TOKENS = 8192


class ModelError(InputError):
    """The model gave no answer. This is never a result."""


class ModelTimeout(ModelError):
    pass


@dataclass(frozen=True)
class Reply:
    text: str
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0
    cut_off: bool = False


def model_name(given: str | None = None) -> str:
    if name := given or os.environ.get("AGENTGUARD_MODEL"):
        return name
    raise InputError("no model is named. Pass --model or set AGENTGUARD_MODEL; `ollama list` shows yours.")


def call_ollama(call: Callable[[], T], model: str, *, attempts: int = 3) -> T:
    """Runs one request. Faults that may pass are tried again; whatever is left becomes a ModelError."""
    host = os.environ.get("OLLAMA_HOST", "127.0.0.1:11434")
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(multiplier=0.25, max=4),
        reraise=True,
    )
    try:
        return retrying(call)
    except httpx.TimeoutException:
        raise ModelTimeout(f"{model} gave no answer in time. Allow it longer, or use a smaller model.") from None
    except (ConnectionError, httpx.TransportError):
        raise ModelError(f"Ollama is not answering at {host}. Start it with: ollama serve") from None
    except ollama.ResponseError as error:
        if error.status_code == httpx.codes.NOT_FOUND:
            raise ModelError(f"Ollama has no model {model!r}. Get it with: ollama pull {model}") from None
        raise ModelError(f"Ollama refused the request for {model}: {error.error}") from None


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, ollama.ResponseError):
        return error.status_code in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.SERVICE_UNAVAILABLE)
    return isinstance(error, ConnectionError | httpx.NetworkError | httpx.RemoteProtocolError)


class Ollama:
    """One model on the server that OLLAMA_HOST names."""

    def __init__(self, model: str | None = None, *, timeout: float = 300, attempts: int = 3) -> None:
        self.model = model_name(model)
        self._attempts = attempts
        self._client = ollama.Client(timeout=timeout)

    def check(self) -> list[str]:
        """What the model can do, such as "tools". Raises ModelError unless the server is up and has it."""
        return call_ollama(lambda: self._client.show(self.model), self.model, attempts=1).capabilities or []

    def chat(
        self, messages: Sequence[Mapping[str, Any]], *, schema: dict[str, Any] | None = None, **options: Any
    ) -> Reply:
        """One reply, at temperature 0 unless Ollama's `options` say otherwise. `schema` asks for that JSON."""
        settings = {"temperature": 0, "num_ctx": CONTEXT_TOKENS} | options
        start = time.perf_counter()
        response = call_ollama(
            lambda: self._client.chat(self.model, messages, format=schema, options=settings, think=False),
            self.model,
            attempts=self._attempts,
        )
        return Reply(
            response.message.content or "",
            response.prompt_eval_count or 0,
            response.eval_count or 0,
            time.perf_counter() - start,
            cut_off=response.done_reason == "length",
        )
