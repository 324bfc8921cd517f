"""Reads messages from CSV with named columns, as databases and spreadsheets save it."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, Reader, cause_of
from agentguard.archives.formats.messages import archived_record
from agentguard.archives.sources import Source
from agentguard.errors import InputError, suggest
from agentguard.messages import Record
from agentguard.messages.times import AmbiguousDate, DateOrder, date_order
from agentguard.support import limits, tables
from agentguard.support.lenient_json import decode_json

# Each field's usual headers, the likeliest first.
COLUMNS = {
    "role": ("role", "author", "sender", "speaker", "from", "messagetype", "type"),
    "content": ("content", "text", "message", "messagetext", "body"),
    "session": ("session", "sessionid", "threadid", "thread", "conversationid", "conversation", "chatid"),
    "id": ("messageid", "id", "uuid"),
    "time": ("time", "timestamp", "createdat", "created", "sentat", "datetime", "date"),
    "tool_calls": ("toolcalls",),
    "tool_call_id": ("toolcallid",),
    "name": ("toolname", "name"),
    "source": ("source",),
    "refines": ("refines",),
}
_HEADER_LINE_CHARS = 2**16
# What exports write in a cell that has no value.
_NO_VALUE = frozenset({"", "null", "none", "nan", "n/a", "#n/a", "na", "\\n", "-"})
# A spreadsheet may give a time as the days since 30 December 1899.
_SERIAL_DATE = re.compile(r"\d{5}([.,]\d+)?")
_LIKELY_SERIAL_DAYS = range(20_000, 80_000)  # 1954 to 2119.
_SERIAL_DAY_OF_1970 = 25_569


class NotATable(ValueError):
    """The file is not a table of messages. The message says what it lacks."""


def check_columns(columns: Mapping[str, str]) -> None:
    """Raises `InputError` if the user named a column for a field that messages do not have."""
    for field in columns:
        if field not in COLUMNS:
            raise InputError(f"a message has no field {field!r}. {suggest(field, COLUMNS)}")


class CsvArchive:
    """A table with one message in each row.

    Args:
        source: The file. Its header is found at once.

    Raises:
        NotATable: If no header names a role and a content column, and every column that the user named.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._date_order = source.options.dates
        named = source.options.columns
        with source.open_text() as file:
            head = [file.readline(_HEADER_LINE_CHARS) for _ in range(tables.HEADER_SEARCH_LINES)]
        header = tables.find_header(head, lambda row: {"role", "content"} <= _find_columns(row.cells, named).keys())
        if header is None:
            raise NotATable(_why_no_header(head))
        self._header = header
        self._columns = _find_columns(header.cells, named)
        for field, name in named.items():
            if field not in self._columns:
                raise NotATable(f"there is no column {name!r}. {suggest(name, header.cells)}")

    def records(self, report: Callable[[int, str], None]) -> Iterator[Record]:
        """Streams the messages.

        Args:
            report: Is given the line and the cause of each row that cannot be read.

        Raises:
            InputError: If nothing shows whether the day or the month comes first in a date.
        """
        reader = Reader()  # Fills in the ids and sessions that rows lack.
        reader.file = self._source.name
        for line, cells in self._rows(report):
            reader.line = line
            reader.position += 1
            try:
                yield reader.complete(self._record(self._message(cells), line))
            except InputError:
                raise
            except SHAPE_ERRORS as error:
                report(line, cause_of(error, "CSV"))

    def _rows(self, report: Callable[[int, str], None]) -> Iterator[tables.TableRow]:
        def report_quoting(error: tables.QuotingError) -> None:
            extent = f" through line {error.last_line}" if error.last_line > error.line else ""
            report(error.line, f"bad quoting{extent}: {error.cause}")

        with self._source.open_text(warn=True) as file:
            lines = iter(lambda: file.readline(limits.LINE_BYTES), "")
            yield from tables.rows_below(self._header, lines, report_quoting)

    def _message(self, cells: list[str]) -> dict[str, Any]:
        """The row as a message of the native format."""
        width = len(self._header.cells)
        too_short = len(cells) <= max(self._columns["role"], self._columns["content"])
        if too_short or any(map(str.strip, cells[width:])):
            raise ValueError(f"the row has {len(cells)} cells, and the header has {width}")
        message: dict[str, Any] = {"content": cells[self._columns["content"]].replace("\r\n", "\n")}
        for field, column in self._columns.items():
            if field != "content" and column < len(cells):
                cell = cells[column].strip()
                if cell.lower() not in _NO_VALUE:
                    message[field] = cell
        if "date" in message or "time" in message:
            message["time"] = _time_of(message.get("date"), message.get("time", ""))
        if "tool_calls" in message:
            message["tool_calls"] = decode_json(message["tool_calls"].encode())
        return message

    def _record(self, message: dict[str, Any], line: int) -> Record:
        self._date_order = self._date_order or date_order(str(message.get("time")))
        try:
            return archived_record(message, self._date_order)
        except AmbiguousDate as error:
            self._date_order = self._search_date_order()
            if not self._date_order:
                raise InputError(f"{self._source.label}:{line}: {error}") from None
            return archived_record(message, self._date_order)

    def _search_date_order(self) -> DateOrder | None:
        """One date past the 12th, anywhere in the file, settles the order for all of it."""
        column = self._columns.get("date", self._columns["time"])
        for _, cells in self._rows(lambda line, cause: None):
            if column < len(cells) and (order := date_order(cells[column])):
                return order
        return None


def _find_columns(header: list[str], named: Mapping[str, str]) -> dict[str, int]:
    """The index of each field's column. A header that the user `named` for one field serves no other."""
    titles = [_simplified(cell) for cell in header]
    named = {field: _simplified(name) for field, name in named.items()}
    columns = {}
    for field, usual in COLUMNS.items():
        choices = [named[field]] if field in named else [name for name in usual if name not in named.values()]
        if title := next((name for name in choices if name in titles), None):
            columns[field] = titles.index(title)
    if "time" not in named and "date" in titles and "time" in titles:
        columns["date"] = titles.index("date")
    return columns


def _simplified(title: str) -> str:
    """Only the letters and digits outside brackets: "Created at (UTC)" gives "createdat"."""
    return re.sub(r"\(.*\)|[\W_]+", "", title.lower())


def _why_no_header(head: list[str]) -> str:
    widest = max((tables.split_line(line, delimiter) for line in head[:3] for delimiter in tables.DELIMITERS), key=len)
    if len(widest) < 2:
        return "it is neither JSON nor a table"
    return (
        f"as a table it needs a role and a content column, and it has {', '.join(widest[:12]):.200}. "
        "Name them with --column role=HEADER --column content=HEADER."
    )


def _time_of(date: str | None, time: str) -> str | int:
    """A row's time from its date and time cells: as text, or in seconds since 1970 if it was a serial date."""
    starts_with_hour = ":" in time[:3]
    too_short_for_a_date = len(time) < (16 if starts_with_hour else 10)
    if date is not None and too_short_for_a_date:
        time = f"{date} {time}"
    if _SERIAL_DATE.fullmatch(time) and int(time[:5]) in _LIKELY_SERIAL_DAYS:
        return round((float(time.replace(",", ".")) - _SERIAL_DAY_OF_1970) * 86_400)
    return time
