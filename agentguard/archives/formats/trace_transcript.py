"""Rebuilds a session's conversation from spans, in which each model call repeats what came before."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from agentguard.archives.formats.trace_spans import SpanTree, TraceSpan, fingerprint
from agentguard.messages import Call, Record, parse_arguments

_ANSWERS = ("assistant", "tool")


class SpanTranscript:
    """One session's messages, each taken from the first span that holds it.

    Some models give every call the same id, so a result is new whenever its call is waiting for one.

    Attributes:
        records: The messages so far, without ids.
    """

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._kept: Counter[str] = Counter()  # By fingerprint.
        self._kept_this_turn: Counter[str] = Counter()  # Since the last typed message.
        self._lists_seen: set[int] = set()  # A hash of each whole list of messages.
        self._ids_seen: set[tuple[str, str]] = set()  # Each with its text, as an edited message keeps its id.
        self._arguments: dict[str, list[Any]] = defaultdict(list)  # Of the messages with calls, by fingerprint.
        self._unanswered: list[Call] = []
        self._only_run: Counter[str] = Counter()  # The ids or names of calls that no model was seen to make.

    def add_trace(self, spans: dict[str, TraceSpan]) -> None:
        """Adds what is new in one trace, given its spans by id. Add a session's traces oldest first."""
        tree = SpanTree(spans)
        steps = [span for span in tree.spans if not tree.is_inner_step(span)]
        opened = False
        running: list[TraceSpan] = []  # Tools, whose results come after all that runs inside them.
        for span in steps:
            while running and not tree.is_inside(span, running[-1]):
                self._add_result(running[-1], tree.subagent(running.pop()))
            subagent, typed = tree.subagent(span), tree.has_typed_input(span)
            if typed:
                self._add_new(span, span.inputs, subagent, typed=True, opens_trace=not opened)
                opened = opened or bool(span.inputs)
            else:
                self._add_this_turn(span, span.inputs, subagent, tree.question)
            if span.kind == "tool":
                running.append(self._with_its_call(span, tree))
            elif span.kind == "model":
                self._add_outputs(span, subagent, tree.outputs_above(span))
        for span in reversed(running):
            self._add_result(span, tree.subagent(span))
        for span in steps:
            if span.kind in ("agent", "other"):  # It returns after everything inside it.
                self._add_final_outputs(replace(span, time=tree.spans[-1].time), tree)

    def _add_this_turn(self, span: TraceSpan, messages: Sequence[Record], subagent: str, question: str | None) -> None:
        """Turns that end before the trace's own question belong to earlier traces, which the export may lack."""
        asked = [number for number, message in enumerate(messages) if fingerprint(message) == question]
        if not asked:
            self._add_new(span, messages, subagent)
            return
        self._note_ids(messages)
        start = max((number + 1 for number in range(asked[-1]) if messages[number].role in _ANSWERS), default=0)
        prompts = [message for message in messages[:start] if message.role == "system"]
        self._add_new(span, [*prompts, *messages[start:]], subagent, is_one_turn=True)

    def _add_new(
        self,
        span: TraceSpan,
        messages: Sequence[Record],
        subagent: str = "",
        *,
        typed: bool = False,
        opens_trace: bool = False,
        is_one_turn: bool = False,
    ) -> None:
        """The nth copy of a text in a list is new if fewer than n were kept, so "ok" can be sent twice."""
        fingerprints = tuple(map(fingerprint, messages))
        # A trace opens with a new message, even if it comes without the history and so looks like an earlier one.
        last_is_new = opens_trace and not self._is_retry(messages, fingerprints)
        last_reply = max((number for number, each in enumerate(messages, 1) if each.role == "assistant"), default=0)
        copies: Counter[str] = Counter()
        for number, (key, message) in enumerate(zip(fingerprints, messages, strict=True), 1):
            copies[key] += 1
            is_opening = last_is_new and number == len(messages) and message.role == "user"
            is_awaited = number > last_reply and self._waiting_call(message.tool_call_id) is not None
            kept = self._kept_this_turn if is_one_turn and message.role in _ANSWERS else self._kept
            if is_opening or is_awaited or copies[key] > kept[key] or self._has_other_arguments(message, key):
                self._keep_unless_run(span, message, subagent, typed=typed)
        self._lists_seen.add(hash(fingerprints))
        self._note_ids(messages)

    def _note_ids(self, messages: Sequence[Record]) -> None:
        self._ids_seen.update((each.id, each.content) for each in messages if each.id and each.role == "user")

    def _is_retry(self, messages: Sequence[Record], fingerprints: tuple[str, ...]) -> bool:
        """Whether the last message came before. Without an id: if it got no reply, or this very history was sent."""
        if messages and messages[-1].id:
            return (messages[-1].id, messages[-1].content) in self._ids_seen
        if self.records and self.records[-1].role == "user":
            return True
        return hash(fingerprints) in self._lists_seen and any(message.role == "assistant" for message in messages)

    def _has_other_arguments(self, message: Record, key: str) -> bool:
        """Whether calls with these ids came before, but asked for something else: they were edited, or are others."""
        if not message.tool_calls or not self._arguments[key]:
            return False
        arguments = _legible_arguments(message)
        return arguments is not None and arguments not in self._arguments[key]

    def _add_outputs(self, span: TraceSpan, subagent: str, logged_above: set[str]) -> None:
        for output in span.outputs:
            if fingerprint(output) not in logged_above and not self._is_known_result(output):
                self._keep(span, output, subagent)

    def _is_known_result(self, message: Record) -> bool:
        was_kept = message.role == "tool" and self._kept[fingerprint(message)] > 0
        return was_kept and self._waiting_call(message.tool_call_id) is None

    def _with_its_call(self, span: TraceSpan, tree: SpanTree) -> TraceSpan:
        """A tool's run, tied to the model's call for it. If none was logged, the run itself shows the call."""
        if span.call is None:
            return span
        call = self._waiting_call(span.call.id) if span.call.id else _likeliest(self._unanswered, span.call)
        if call is None and tree.is_helper(span):
            return replace(span, outputs=())
        if call is None:
            call = replace(span.call, id=span.call.id or span.id)
            self._keep(span, Record("assistant", "", tool_calls=[call]), tree.subagent(span))
            self._only_run[span.call.id or span.call.name] += 1
        elif span.call.id and _was_edited(call, span.call):
            self._keep(span, Record("assistant", "", tool_calls=[span.call]), tree.subagent(span))
        outputs = [replace(result, tool_call_id=call.id or None, name=call.name) for result in span.outputs]
        return replace(span, outputs=outputs)

    def _add_result(self, span: TraceSpan, subagent: str) -> None:
        latest = self.records[-1].time if self.records else None
        self._add_outputs(replace(span, time=max(span.time or 0, latest or 0) or None), subagent, set())

    def _add_final_outputs(self, span: TraceSpan, tree: SpanTree) -> None:
        """Adds what an agent returned, where no model call showed it."""
        returns_history = any(output.role == "user" for output in span.outputs)
        if returns_history or tree.has_model_calls:
            self._add_this_turn(span, span.outputs, "", tree.question)
            return
        for output in span.outputs:
            if not self.records or fingerprint(self.records[-1]) != fingerprint(output):
                self._keep_unless_run(span, output)

    def _waiting_call(self, call_id: str | None) -> Call | None:
        return next((call for call in self._unanswered if call_id and call.id == call_id), None)

    def _keep_unless_run(self, span: TraceSpan, message: Record, subagent: str = "", *, typed: bool = False) -> None:
        """Keeps a message from a history, without any calls that their tools' runs have shown already."""
        calls = []
        for call in message.tool_calls:
            known_by = call.id if self._only_run[call.id] else call.name
            if self._only_run[known_by]:
                self._only_run[known_by] -= 1
                if known_by != call.id:  # Its result was kept under another id.
                    self._count(Record("tool", "", tool_call_id=call.id))
            else:
                calls.append(call)
        if len(calls) == len(message.tool_calls):
            self._keep(span, message, subagent, typed=typed)
            return
        self._count(message)
        if calls or message.content:
            self._keep(span, replace(message, tool_calls=calls), subagent)

    def _keep(self, span: TraceSpan, message: Record, subagent: str = "", *, typed: bool = False) -> None:
        self._count(message)
        if answered := self._waiting_call(message.tool_call_id):
            self._unanswered.remove(answered)
        elif message.role == "tool":
            self._unanswered = [call for call in self._unanswered if call.id or call.name != message.name]
        ids = {call.id for call in message.tool_calls if call.id}
        self._unanswered = [*(call for call in self._unanswered if call.id not in ids), *message.tool_calls]
        machine = message.machine or (message.role == "user" and not typed)
        if message.role == "user" and not machine:
            self._kept_this_turn.clear()
        self.records.append(replace(message, time=span.time, line=span.line, machine=machine, subagent=subagent))

    def _count(self, message: Record) -> None:
        key = fingerprint(message)
        self._kept[key] += 1
        self._kept_this_turn[key] += 1
        if message.tool_calls and (arguments := _legible_arguments(message)):
            self._arguments[key].append(arguments)


def _was_edited(asked: Call, run: Call) -> bool:
    """Whether a tool ran with other text than the model gave, as after a person's review. It may add defaults."""
    given, used = parse_arguments(asked.args), parse_arguments(run.args)
    texts = [key for key, value in given.items() if isinstance(value, str) and isinstance(used.get(key), str)]
    return any(given[key] != used[key] for key in texts)


def _likeliest(unanswered: list[Call], run: Call) -> Call | None:
    """The call that a run with no call id is for. The run may have another name, or take the name as an argument."""
    arguments = parse_arguments(run.args)
    same_name = [call for call in unanswered if call.name == run.name or call.name in arguments.values()]
    same_arguments = [call for call in same_name or unanswered if parse_arguments(call.args) == arguments]
    return next(iter(same_arguments or same_name[-1:]), None)


def _legible_arguments(message: Record) -> list[Any] | None:
    """The arguments of each call, or None if an instrumentation may have left any out or cut them short."""
    arguments = [parse_arguments(call.args) for call in message.tool_calls]
    return arguments if all(each and each.keys() != {"input"} for each in arguments) else None
