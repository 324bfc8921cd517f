"""LangSmith's runs, as its SDK lists them, its exports hold them and its tracer sends them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from agentguard.archives.base import SHAPE_ERRORS, cause_of
from agentguard.archives.formats.checkpoint_threads import is_inside_a_tool
from agentguard.archives.formats.trace_messages import as_text, decoded, messages_in, tool_run
from agentguard.archives.formats.trace_spans import SpanKind, TraceSpan
from agentguard.archives.formats.traces import TraceReader
from agentguard.messages import Record
from agentguard.messages.shapes import first_given, name_of
from agentguard.messages.times import epoch

_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("llm", "chat_model"), "model"),
    **dict.fromkeys(("embedding", "retriever"), "aside"),
    "tool": "tool",
}
_HOLDERS_OF_RUNS = ("run", "runs", "child_runs", "post", "patch")
# In a run's metadata. The run's own `session_id` is the project's.
_THREAD_KEYS = ("thread_id", "session_id", "conversation_id")
# A step of `dotted_order`: a run's start, and its id.
_STEP = re.compile(r"(\d{8}T\d{6})(\d{0,6})Z(.+)")


class LangSmith(TraceReader):
    """Reads runs: whole, nested under `child_runs`, or in the two halves that are sent at a run's start and end."""

    name = "langsmith"

    def __init__(self) -> None:
        super().__init__()
        self._halves: dict[str, Any] = {}  # By the run's id, until its other half comes.

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a run, or lists runs."""
        run, _ = next(_runs_in(value), ({}, None))
        return "run_type" in run and not run.keys().isdisjoint(("trace_id", "dotted_order", "start_time"))

    def read(self, value: Any) -> Iterable[Record]:
        """Gathers the value's runs. Their messages come from `finish`."""
        for run, operation in _runs_in(value):
            self._take_run(run, operation)
        return ()

    def finish(self) -> Iterator[Record]:
        """Each thread's messages, with those of the runs that had not ended."""
        for run in self._halves.values():
            if "run_type" in run:
                self._take_run(run, None)
        return super().finish()

    def _take_run(self, run: Any, operation: str | None) -> None:
        """A damaged run costs only itself."""
        try:
            if operation in ("post", "patch") and (run := self._joined(run)) is None:
                return
            span, nested = _span(run), run.get("child_runs") or run.get("children") or ()
            children = [{"parent_run_id": span.id, "trace_id": span.trace} | _given(child) for child in nested]
        except SHAPE_ERRORS as error:
            self.skip(f"a run: {cause_of(error, self.name)}")
            return
        self.add(span)
        for child in children:
            self._take_run(child, None)

    def _joined(self, half: Any) -> Any:
        """The whole run, or None while it lacks its start or its end."""
        run = self._halves.pop(half["id"], {}) | _given(half)
        if "run_type" in run and "inputs" in run and "outputs" in run:
            return run
        self._halves[half["id"]] = run
        return None


def _given(run: Any) -> dict[str, Any]:
    return {key: value for key, value in run.items() if value not in (None, {})}


def _runs_in(value: Any, holder: str | None = None) -> Iterator[tuple[Any, str | None]]:
    """The runs in a value, each with the operation or the key that it came under."""
    if isinstance(value, list):
        for inner in value:
            yield from _runs_in(inner, holder)
    elif not isinstance(value, dict):
        yield value, holder
    elif "run_type" in value or value.keys().isdisjoint(_HOLDERS_OF_RUNS) or "operation" in value:
        yield value, value.get("operation", holder)
    else:
        for key in _HOLDERS_OF_RUNS:
            yield from _runs_in(value.get(key) or [], key)


def _span(run: Any) -> TraceSpan:
    id = str(run.get("run_id") or run["id"])
    steps = [step for text in (run.get("dotted_order") or "").split(".") if (step := _STEP.fullmatch(text))]
    trace = str(run.get("trace_id") or (steps[0][3] if steps else ""))
    parent = str(run.get("parent_run_id") or (steps[-2][3] if len(steps) > 1 else ""))
    kind = _KINDS.get(run["run_type"].lower(), "other" if parent else "agent")
    extra = decoded(run.get("extra")) or {}
    metadata = extra.get("metadata") or run.get("metadata") or run.get("custom_metadata") or {}
    thread = name_of(first_given(metadata, _THREAD_KEYS) or run.get("thread_id"))
    span = TraceSpan(trace, id, parent, _start_time(run, steps), kind, thread)
    if kind == "tool":
        call_id = extra.get("tool_call_id")
        span.call, span.outputs = tool_run(run["name"], run.get("inputs"), run.get("outputs"), call_id)
        if run.get("error"):
            span.outputs = [Record("tool", as_text(run["error"]), error=True)]
    elif kind == "model":
        span.inputs = messages_in(run.get("inputs"), "user")
        span.outputs = messages_in(run.get("outputs"), "assistant")
        # An export of model runs alone has only the metadata to show a sub-agent's task or a summariser's prompt.
        if metadata.get("lc_source") or is_inside_a_tool(str(metadata.get("langgraph_checkpoint_ns"))):
            span.inputs = [replace(each, machine=each.role == "user") for each in span.inputs]
    elif kind == "agent":
        span.inputs = _root_inputs(decoded(run.get("inputs")) or {})
        span.outputs = messages_in(run.get("outputs"), "assistant")
        span.holds_all_typed = True
    return span


def _start_time(run: Any, steps: list[re.Match[str]]) -> float | None:
    """`dotted_order` has the finer time, which tells apart runs that began in the same millisecond."""
    if steps:
        return epoch(re.sub(r"(....)(..)(..)T(..)(..)", r"\1-\2-\3T\4:\5:", steps[-1][1]) + f".{steps[-1][2] or 0}")
    return epoch(run.get("start_time"))


def _root_inputs(inputs: Any) -> list[Record]:
    """A function's only argument is what was typed, whatever its name. The answer to an interrupt is not."""
    only = next(iter(inputs.values())) if isinstance(inputs, dict) and len(inputs) == 1 else None
    if isinstance(only, str) and only.startswith("Command("):
        return []
    return messages_in(inputs, "user") or messages_in(only if isinstance(only, str) else None, "user")
