"""A chat model that follows a script, for tests, benchmarks and the demo."""

import json
import re
import uuid
from collections.abc import Iterator
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult


def calls(tool: str, /, **args: Any) -> AIMessage:
    """A line for a `ScriptedModel`'s script, in which it calls this tool with these arguments."""
    return AIMessage("", tool_calls=[{"name": tool, "args": args, "id": f"call-{uuid.uuid4().hex[:12]}"}])


class ScriptedModel(BaseChatModel):
    """A stand-in for a chat model that ignores its prompt and follows a script.

    Attributes:
        script: Its next replies, each as text, as an `AIMessage` such as `calls` makes, or as an exception to raise.
        otherwise: Its reply once the script has run out.
        prompt: The messages that it was last shown.

    Example:
        >>> model = ScriptedModel(script=[calls("bash", command="ls"), "There are two files."])
    """

    script: list[Any] = []
    otherwise: str = "Done."
    prompt: list[BaseMessage] = []

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **options: Any) -> Self:
        """Returns the same model, since the script says which tools it calls."""
        return self

    def _next(self, messages: list[BaseMessage]) -> AIMessage:
        self.prompt = messages
        line = self.script.pop(0) if self.script else self.otherwise
        if isinstance(line, Exception):
            raise line
        return line.model_copy() if isinstance(line, AIMessage) else AIMessage(line)

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._next(messages))])

    def _stream(self, messages: list[BaseMessage], *args: Any, **options: Any) -> Iterator[ChatGenerationChunk]:
        reply = self._next(messages)
        for word in re.findall(r"\s*\S+\s*", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word, id=reply.id))
        chunks = [
            tool_call_chunk(name=call["name"], args=json.dumps(call["args"]), id=call["id"], index=index)
            for index, call in enumerate(reply.tool_calls)
        ]
        yield ChatGenerationChunk(message=AIMessageChunk(content="", id=reply.id, tool_call_chunks=chunks))
