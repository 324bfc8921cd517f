"""What the readers of traces share: gathering spans into sessions, and giving their messages ids."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from xxhash import xxh3_128_intdigest

from agentguard.archives.base import Reader
from agentguard.archives.formats.trace_spans import TraceSpan, ancestors_of, fingerprint
from agentguard.archives.formats.trace_transcript import SpanTranscript
from agentguard.messages import Record
from agentguard.support.files import digest


class TraceReader(Reader):
    """Spans come in any order, so a subclass's `read` only passes them to `add`, and `finish` gives the messages."""

    def __init__(self) -> None:
        self._traces: dict[str, dict[str, TraceSpan]] = defaultdict(dict)  # By the trace's id, then the span's.
        self._inputs: dict[int, Record] = {}  # Every span repeats the history, and one copy in memory is enough.

    def add(self, span: TraceSpan) -> None:
        """Keeps a span until the whole file has been read."""
        span.inputs = [
            self._inputs.setdefault(xxh3_128_intdigest(repr(message).encode()), message) for message in span.inputs
        ]
        span.line = self.line
        self._traces[span.trace][span.id] = span

    def finish(self) -> Iterator[Record]:
        """Each session's messages. A trace that names no session is a session of its own."""
        self._place_by_parent(self._traces.pop("", {}))
        sessions: dict[str, list[dict[str, TraceSpan]]] = defaultdict(list)
        for trace_id, spans in self._traces.items():
            outermost_first = sorted(spans.values(), key=lambda span: span.parent in spans)
            session = next((span.session for span in outermost_first if span.session), trace_id)
            sessions[session].append(spans)
        for session, traces in sessions.items():
            transcript = SpanTranscript()
            for spans in sorted(traces, key=_start_time):
                transcript.add_trace(spans)
            yield from _with_ids(transcript.records, session)

    def _place_by_parent(self, untraced: dict[str, TraceSpan]) -> None:
        """A span that names no trace is in its outermost ancestor's. Failing all, that ancestor's id names it."""
        if not untraced:
            return
        every = {span.id: span for spans in (*self._traces.values(), untraced) for span in spans.values()}
        for span in untraced.values():
            outermost = [span, *ancestors_of(span, every)][-1]
            self._traces[outermost.trace or outermost.parent or outermost.id][span.id] = span


def _start_time(spans: dict[str, TraceSpan]) -> float:
    return min(span.time or 0 for span in spans.values())


def _with_ids(records: list[Record], session: str) -> Iterator[Record]:
    """An id is made from the turn's question and last reply, so it is the same in a later file's history."""
    repeats: Counter[str] = Counter()
    for turn in _turns(records):
        question = next((record.content.strip() for record in turn if _is_typed(record)), "")
        replies = [record.content.strip() for record in turn if record.role == "assistant" and not record.subagent]
        turn_id = digest(question, replies[-1:])
        for record in turn:
            stem = digest(turn_id, fingerprint(record))
            repeats[stem] += 1
            record.id, record.session, record.key = f"{stem}.{repeats[stem]}", session, ""
            yield record


def _turns(records: list[Record]) -> list[list[Record]]:
    """Splits before each typed message, but leaves an opening system prompt with the first."""
    turns: list[list[Record]] = [[]]
    for record in records:
        if _is_typed(record) and any(earlier.role != "system" for earlier in turns[-1]):
            turns.append([])
        turns[-1].append(record)
    return turns


def _is_typed(record: Record) -> bool:
    return record.role == "user" and not record.machine
