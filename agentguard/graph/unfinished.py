"""Makes an unfinished reply from LangChain's `ChatOllama` an error. By itself it returns whatever had arrived."""

from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult

from agentguard.models import require_finished


class RequireFinished(BaseCallbackHandler):
    """A callback that raises `ModelUnfinished` if a stream from Ollama ends early. It ignores other providers.

    Example:
        >>> model = ChatOllama(model="llama3.2", callbacks=[RequireFinished()])
    """

    raise_error = True
    run_inline = True

    def __init__(self) -> None:
        self._models: dict[UUID, str] = {}
        self._streaming: set[UUID] = set()

    def on_chat_model_start(
        self, serialized: Any, messages: Any, *, run_id: UUID, metadata: dict[str, Any] | None = None, **kwargs: Any
    ) -> None:
        """Notes a request to Ollama, because an unfinished reply does not say where it came from."""
        if metadata and metadata.get("ls_provider") == "ollama":
            self._models[run_id] = metadata.get("ls_model_name", "the model")

    def on_llm_new_token(self, token: Any, *, run_id: UUID, **kwargs: Any) -> None:
        """Notes that the stream has begun."""
        if run_id in self._models:
            self._streaming.add(run_id)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        """Checks how the stream ended."""
        model = self._models.pop(run_id, "")
        if run_id in self._streaming:
            self._streaming.remove(run_id)
            ending = response.generations[0][0].generation_info or {}
            require_finished(model, bool(ending.get("done")), ending.get("done_reason"))
