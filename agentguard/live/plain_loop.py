"""Guards around a turn loop of your own, with messages as OpenAI or Ollama dictionaries."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from agentguard.errors import InputError, suggest
from agentguard.live.calls import ABANDONED, Gate
from agentguard.live.conversation import Conversation, State
from agentguard.live.holds import answer_model
from agentguard.live.runtime import Runtime
from agentguard.live.steps import Run, Steps, adrive, buffers, drive, reviewed_reply
from agentguard.live.transcript import Native, Transcript, text_of, with_text
from agentguard.support.files import digest
from agentguard.support.parsing import validate

# Takes {"action_requests": [...], "review_configs": [...]} and returns {"decisions": [...]}.
Ask: TypeAlias = Callable[[dict[str, Any]], Any]
Model: TypeAlias = Callable[[list[dict[str, Any]]], Any]
Tools: TypeAlias = Mapping[str, Callable[..., Any]] | Sequence[Callable[..., Any]]

_OURS = ("id", "time", "source", "refines", "machine", "error")  # Providers refuse keys that they do not know.


class Session:
    """One thread. Its memory is saved under state/sessions/, so it outlives summaries and restarts."""

    def __init__(self, runtime: Runtime, id: str, *, ask: Ask | None = None) -> None:
        self.id = id
        self._runtime = runtime
        self._ask = ask
        self._state: State | None = None

    @property
    def may_stream(self) -> bool:
        """False while a card that sends replies back is on: a streamed draft could not be taken back."""
        return not buffers(Conversation(self._runtime, self.id, None))

    def respond(self, messages: Sequence[Any], model: Model) -> dict[str, Any]:
        """Calls `model` with a copy of the messages that carries the hidden cards, and returns its checked reply."""
        return drive(self._respond(messages, model))

    async def arespond(self, messages: Sequence[Any], model: Model) -> dict[str, Any]:
        return await adrive(self._respond(messages, model))

    def run_tools(self, reply: Any, tools: Tools) -> list[dict[str, Any]]:
        """Runs those of the reply's calls that the guards allow. Returns one result message for every call."""
        return drive(self._run_tools(reply, tools))

    async def arun_tools(self, reply: Any, tools: Tools) -> list[dict[str, Any]]:
        return await adrive(self._run_tools(reply, tools))

    def _respond(self, messages: Sequence[Any], model: Model) -> Steps[dict[str, Any]]:
        history = _with_every_result([_as_dict(message) for message in messages])
        new_turn = not history or history[-1]["role"] != "tool"
        conversation = self._open(refresh=new_turn)
        offset = _offset(conversation.state.get("last"), history)
        transcript = Transcript(len(history), lambda i: _native(history[i], offset + i), lambda: history)
        if new_turn:
            conversation.begin_turn(transcript)
        conversation.absorb(transcript)
        prompt = [{key: value for key, value in message.items() if key not in _OURS} for message in history]
        for index, text in conversation.notes.render(transcript).items():
            if index == len(prompt):
                prompt.append({"role": "user"})
            prompt[index]["content"] = with_text(prompt[index].get("content"), text)
        number = offset + len(history)
        if history:
            self._save(conversation, history[-1], number - 1, offset)  # A lock must outlive a failed model call.

        def ask(drafts: list[tuple[Any, str]]) -> Run:
            again = [m for draft, why in drafts for m in (_as_dict(draft), {"role": "user", "content": why})]
            return Run(partial(model, prompt + again))

        if stop := conversation.state.get("stop"):
            reply = {"role": "assistant", "content": stop}
        else:
            response, note = yield from reviewed_reply(conversation, ask, lambda each: _native(_as_dict(each), number))
            reply = _as_dict(response)
            if note:
                reply["content"] = with_text(reply.get("content"), note)
        self._save(conversation, reply, number, offset)
        return reply

    def _run_tools(self, reply: Any, tools: Tools) -> Steps[list[dict[str, Any]]]:
        functions = dict(tools) if isinstance(tools, Mapping) else {tool.__name__: tool for tool in tools}
        self._runtime.check_tools(functions)
        conversation = self._open(refresh=False)
        number = conversation.state.get("last", {}).get("number", 0)
        calls = conversation.calls(_native(_as_dict(reply), number))
        if not calls:
            return []
        gate = Gate(conversation)
        gate.settle(calls, can_ask=self._ask is not None)
        if self._ask and (question := gate.question(calls)):
            answer = yield Run(partial(self._ask, question))
            checked = validate(answer_model(len(question["action_requests"])), answer, "the answer to a hold")
            conversation = Conversation(self._runtime, self.id, conversation.finish(), refresh=True)
            gate = Gate(conversation)
            edited = gate.answer(calls, checked.model_dump()["decisions"])
            calls = [edited.get(call.id, call) for call in calls]
        results = []
        for proposed in calls:
            call, refusal = gate.clear(proposed)
            self._state = conversation.finish()
            if refusal is None and call.name not in functions:
                refusal = f"There is no tool named {call.name!r}. {suggest(call.name, functions)}"
            output = refusal or (yield Run(partial(_attempt, functions[call.name], call.args), conversation.as_parent))
            failed = isinstance(output, Exception)
            output = f"Error: {output!r}" if failed else output
            results.append(_result(call.id, call.name, output, error=failed or refusal is not None))
        self._state = conversation.finish(always_save=True)
        return results

    def _open(self, *, refresh: bool) -> Conversation:
        # Another object or process may have served this session's last turn.
        if (refresh or self._state is None) and self._runtime.recording and not Conversation.is_subagent():
            self._state = self._runtime.files(self.id).load()
        return Conversation(self._runtime, self.id, self._state, refresh=refresh)

    def _save(self, conversation: Conversation, last: Native, number: int, offset: int) -> None:
        conversation.state["last"] = {"mark": _mark(last), "number": number, "offset": offset}
        self._state = conversation.finish(always_save=True)


def _as_dict(message: Any) -> dict[str, Any]:
    if isinstance(message, str):
        return {"role": "assistant", "content": message}
    fields = dict(message if isinstance(message, Mapping) else message.model_dump(exclude_none=True))
    if "role" not in fields:
        raise InputError(f"a {type(message).__name__} has no role. A plain loop takes OpenAI or Ollama messages.")
    return fields


def _attempt(tool: Callable[..., Any], args: Mapping[str, Any]) -> Any:
    """The tool's output or its exception, which must not lose the results of the calls beside it."""

    async def finish(pending: Awaitable[Any]) -> Any:
        try:
            return await pending
        except Exception as error:
            return error

    try:
        output = tool(**args)
    except Exception as error:
        return error
    return finish(output) if isinstance(output, Awaitable) else output


def _native(message: Mapping[str, Any], number: int) -> Native:
    return {"name": message.get("tool_name"), **message, "id": str(message.get("id") or f"m{number}")}


def _mark(message: Native) -> str:
    return digest(message["role"], text_of(message.get("content")), len(message.get("tool_calls") or ()))


def _offset(last: Mapping[str, Any] | None, history: Sequence[Native]) -> int:
    """Messages without ids are numbered. This keeps their numbers when the history is trimmed or summarised."""
    if last is None:
        return 0
    number: int = last["number"]
    for index in reversed(range(min(number - last["offset"] + 1, len(history)))):
        if _mark(history[index]) == last["mark"] and (index < len(history) - 1 or index == number - last["offset"]):
            return number - index
    return number + 1


def _result(call: str, tool: str, output: Any, *, error: bool) -> dict[str, Any]:
    content = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, default=str)
    return {"role": "tool", "tool_call_id": call, "tool_name": tool, "content": content} | (
        {"error": True} if error else {}
    )


def _with_every_result(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Answers calls that never ran, as when a hold was abandoned. Providers refuse a call without a result."""
    complete: list[dict[str, Any]] = []
    waiting: list[Any] = []
    for message in history:
        if message["role"] == "tool":
            answered = [call for call in waiting if call.get("id") == message.get("tool_call_id")] or waiting
            if answered:
                waiting.remove(answered[0])
        else:
            for call in waiting:
                name = (call.get("function") or call)["name"]
                complete.append(_result(call.get("id") or "", name, ABANDONED, error=True))
            waiting = list(message.get("tool_calls") or ())
        complete.append(message)
    return complete
