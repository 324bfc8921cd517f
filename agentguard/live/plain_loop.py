"""The guards around a turn loop of your own."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from agentguard.errors import suggest
from agentguard.events import ToolCall
from agentguard.live import plain_messages as plain
from agentguard.live.arguments import signature_schema, warn_of_missing_arguments
from agentguard.live.calls import clear_call, decide_calls, held_calls
from agentguard.live.conversation import Conversation, inside_a_tool_call
from agentguard.live.holds import answer_model, apply_answer, hold_question
from agentguard.live.notes import render_notes
from agentguard.live.plain_messages import PlainMessage
from agentguard.live.recheck import Aside, recheck
from agentguard.live.replies import Draft, checked_reply
from agentguard.live.runtime import Runtime
from agentguard.live.saved import saved_at
from agentguard.live.state import LastMessage, StoredState
from agentguard.live.steps import HostCall, Step, adrive, drive
from agentguard.live.transcript import Transcript
from agentguard.live.turns import begin_turn
from agentguard.live.unread import catch_up
from agentguard.messages import Record, live_record, with_text
from agentguard.support.parsing import validate

# Takes {"action_requests": [...], "review_configs": [...]} and returns {"decisions": [...]}.
AskOperator: TypeAlias = Callable[[dict[str, Any]], Any]
# Takes the prompt and returns the reply: a dictionary, a client library's message, or text.
CallModel: TypeAlias = Callable[[list[PlainMessage]], Any]
Tools: TypeAlias = Mapping[str, Callable[..., Any]] | Sequence[Callable[..., Any]]


class Session:
    """One thread of a turn loop of your own, from `Guards.session`. Messages are OpenAI or Ollama dictionaries.

    The guards' memory is saved in the workspace or the store, so it outlives summaries and restarts.

    Example:
        >>> session = guards.session("thread-1")
        >>> messages = [{"role": "user", "content": "Fix the tests. Never push to main."}]
        >>> while True:
        ...     messages.append(session.respond(messages, model))
        ...     results = session.run_tools(messages[-1], [bash])
        ...     if not results:
        ...         break
        ...     messages += results
    """

    def __init__(
        self, runtime: Runtime, id: str, *, ask: AskOperator | None = None, context: Mapping[str, Any] | None = None
    ) -> None:
        self.id = id
        self._runtime = runtime
        self._ask = ask
        self._context = context
        self._stored: StoredState | None = None

    @property
    def may_stream(self) -> bool:
        """False while a card that re-checks or sends replies back is on: some replies are then not for the user."""
        engine = self._runtime.engine()
        return not (engine.revises or engine.rechecks)

    def respond(self, messages: Sequence[Any], model: CallModel) -> PlainMessage:
        """Gets the model's next reply, checked by the guards.

        Args:
            messages: The thread so far. It is not changed.
            model: Called with a copy of the messages that carries the hidden cards, and again if a card sends its
                reply back. A card that re-checks calls it first, on another thread. It returns a dictionary, a client
                library's message, or text.

        Returns:
            The assistant's message, to append to the thread.
        """
        return drive(self._respond(messages, model))

    async def arespond(self, messages: Sequence[Any], model: CallModel) -> PlainMessage:
        """Like `respond`, for a `model` that may be a coroutine function."""
        return await adrive(self._respond(messages, model))

    def run_tools(self, reply: Any, tools: Tools) -> list[PlainMessage]:
        """Runs those of the reply's calls that the guards allow.

        Args:
            reply: What `respond` returned. If the operator edits a held call, it is changed here too.
            tools: Functions, in a list or by name. Each is called with a call's arguments as keywords.

        Returns:
            One message for every call, to append to the thread: its result, its error or its refusal.
            The list is empty if the reply has no calls.
        """
        return drive(self._run_tools(reply, tools))

    async def arun_tools(self, reply: Any, tools: Tools) -> list[PlainMessage]:
        """Like `run_tools`, for tools and an `ask` that may be coroutine functions."""
        return await adrive(self._run_tools(reply, tools))

    def _respond(self, messages: Sequence[Any], model: CallModel) -> Step[PlainMessage]:
        history = [plain.as_dict(message) for message in messages]
        is_new_turn = not history or history[-1]["role"] != "tool"
        conversation = self._open(refresh=is_new_turn)
        history = plain.with_every_result(history, last_were_held=conversation.state.asking)
        conversation.state.asking = False
        offset = plain.first_number(history, conversation.state.last)
        transcript = plain.PlainTranscript(history, offset)
        if is_new_turn:
            begin_turn(conversation, transcript)
        catch_up(conversation, transcript)
        yield from recheck(conversation, transcript, partial(_PlainAside, history, transcript, model))
        prompt = plain.to_prompt(history, render_notes(conversation, transcript))
        number = offset + len(history)
        if history:
            self._save(conversation, history[-1], number - 1, offset)  # A lock must outlive a failed model call.
        reply = yield from _reply(conversation, model, prompt, number)
        if not self._was_overtaken(conversation):
            self._save(conversation, reply, number, offset)
        return reply

    def _run_tools(self, reply: Any, tools: Tools) -> Step[list[PlainMessage]]:
        functions = dict(tools) if isinstance(tools, Mapping) else {tool.__name__: tool for tool in tools}
        self._runtime.warn_of_missing_tools(functions)
        warn_of_missing_arguments(self._runtime, functions, signature_schema)
        conversation = self._open(refresh=False)
        number = conversation.state.last.number if conversation.state.last else 0
        message = plain.with_distinct_ids(plain.as_dict(reply), number)
        calls = conversation.call_events(plain.numbered_record(message, number))
        if not calls:
            return []
        decide_calls(conversation, calls, can_ask=self._ask is not None)
        if self._ask and (held := held_calls(conversation, calls)):
            conversation.state.asking = True
            conversation.finish(always_save=True)
            given = yield HostCall(partial(self._ask, hold_question(conversation, held)))
            answer = validate(answer_model(len(held)), given, "the answer to a hold")
            conversation = Conversation(
                self._runtime, self.id, conversation.finish(), refresh=True, context=self._context
            )
            edited = apply_answer(conversation, held, answer)
            conversation.state.asking = False
            conversation.finish(always_save=True)
            for position, call in enumerate(calls):
                if call.id in edited:
                    calls[position] = edited[call.id]
                    plain.write_edit(reply, position, edited[call.id])
        results = []
        for call in calls:
            results.append((yield from self._run_call(conversation, call, functions)))
        if not self._was_overtaken(conversation):
            self._stored = conversation.finish(always_save=True)
        return results

    def _run_call(
        self, conversation: Conversation, proposed: ToolCall, functions: Mapping[str, Callable[..., Any]]
    ) -> Step[PlainMessage]:
        call, refusal = clear_call(conversation, proposed)
        self._stored = conversation.finish()
        if refusal is not None:
            return plain.refusal_result(call, refusal)
        if call.name not in functions:
            unknown = f"There is no tool named {call.name!r}. {suggest(call.name, functions)}"
            return plain.tool_result(call.id, call.name, unknown, error=True)
        output = yield HostCall(partial(_attempt, functions[call.name], call.args), conversation.as_parent)
        if isinstance(output, Exception):
            return plain.tool_result(call.id, call.name, f"Error: {output!r}", error=True)
        return plain.tool_result(call.id, call.name, output)

    def _open(self, *, refresh: bool) -> Conversation:
        self._runtime.engine(refresh=refresh)
        # Another object or process may have served this session's last step.
        if self._runtime.recording and not inside_a_tool_call():
            saved = self._runtime.store.load(self.id, fresh=True)
            if refresh or self._stored is None or saved_at(saved or {}) > saved_at(self._stored):
                self._stored = saved
        return Conversation(self._runtime, self.id, self._stored, context=self._context)

    def _was_overtaken(self, conversation: Conversation) -> bool:
        """Whether another turn has saved a state that is to stand. That one reads this turn's messages as history."""
        if conversation.subagent or not self._runtime.recording:
            return False
        saved = self._runtime.store.load(self.id, fresh=True)
        return saved_at(saved or {}) > conversation.state.saved and not conversation.needs_saving

    def _save(self, conversation: Conversation, last: PlainMessage, number: int, offset: int) -> None:
        conversation.state.last = LastMessage(plain.message_digest(last), number, offset)
        self._stored = conversation.finish(always_save=True)


@dataclass
class _PlainAside(Aside):
    history: Sequence[PlainMessage]
    transcript: Transcript
    model: CallModel

    def ask(self, positions: Sequence[int], notes: dict[int, str]) -> Any:
        return self.model(plain.to_prompt([self.history[position] for position in positions], notes))

    def reply_in(self, response: Any) -> Record:
        return live_record(plain.as_dict(response))


def _reply(conversation: Conversation, model: CallModel, prompt: list[PlainMessage], number: int) -> Step[PlainMessage]:
    """The model's checked reply, or a message of ours if the turn must stop."""
    if conversation.state.stop:
        return {"role": "assistant", "content": conversation.state.stop}

    def ask(drafts: list[Draft]) -> HostCall:
        messages = list(prompt)
        for draft in drafts:
            messages += plain.to_prompt([plain.as_dict(draft.response)], {})
            messages.append({"role": "user", "content": draft.feedback})
        return HostCall(partial(model, messages))

    def reply_in(response: Any) -> Record:
        return plain.numbered_record(plain.as_dict(response), number)

    response, warning = yield from checked_reply(conversation, ask, reply_in)
    reply = plain.with_distinct_ids(plain.as_dict(response), number)
    if warning:
        reply["content"] = with_text(reply.get("content"), warning)
    return reply


def _attempt(tool: Callable[..., Any], args: Mapping[str, Any]) -> Any:
    """The tool's output or its exception, which must not lose the results of the calls beside it."""

    async def awaited(pending: Awaitable[Any]) -> Any:
        try:
            return await pending
        except Exception as error:
            return error

    try:
        output = tool(**args)
    except Exception as error:
        return error
    return awaited(output) if isinstance(output, Awaitable) else output
