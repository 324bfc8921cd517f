"""CSV with named columns, as databases and spreadsheets save it."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from agentguard.archives.base import MISSHAPEN, Reader, cause_of
from agentguard.archives.formats.messages import archived_record
from agentguard.archives.sources import Source
from agentguard.errors import InputError, suggest
from agentguard.messages import Record
from agentguard.messages.times import AmbiguousDate, DateOrder, date_order
from agentguard.support import limits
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
_HEAD_LINES = 30
_NOTHING = frozenset({"", "null", "none", "nan", "n/a", "#n/a", "na", "\\n", "-"})
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119, in days since 30 December 1899.


class NotATable(ValueError):
    pass


def check_columns(columns: Mapping[str, str]) -> None:
    for field in columns:
        if field not in COLUMNS:
            raise InputError(f"a message has no field {field!r}. {suggest(field, COLUMNS)}")


class Table:
    """Finds the delimiter and the header, which may stand below a title."""

    def __init__(self, source: Source) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
        self._source = source
        with source.open_text() as file:
            head = [file.readline(2**16) for _ in range(_HEAD_LINES)]
        if "\0" in head[0]:
            raise NotATable("it is not text")
        widest: list[str] = []
        for number, line in enumerate(head):
            for delimiter in ",;\t|":
                header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                widest = header if len(header) > len(widest) and number < 3 else widest
                if fields := self._fields(header):
                    self._above, self._delimiter, self._header, self._columns = number, delimiter, header, fields
                    self._check_named()
                    return
        if len(widest) < 2:
            raise NotATable("it is neither JSON nor a table")
        raise NotATable(
            f"as a table it needs a role and a content column, and it has {', '.join(widest[:12]):.200}. "
            "Name them with --column role=HEADER --column content=HEADER."
        )

    def _fields(self, header: list[str]) -> dict[str, int]:
        names = [_plain(name) for name in header]
        named = {field: _plain(name) for field, name in self._source.options.columns.items()}
        fields = {}
        for field, usual in COLUMNS.items():
            choices = [named[field]] if field in named else [name for name in usual if name not in named.values()]
            if name := next((name for name in choices if name in names), None):
                fields[field] = names.index(name)
        if "time" not in named and "date" in names and "time" in names:
            fields["date"] = names.index("date")
        return fields if "role" in fields and "content" in fields else {}

    def _check_named(self) -> None:
        for field, name in self._source.options.columns.items():
            if field not in self._columns:
                raise NotATable(f"there is no column {name!r}. {suggest(name, self._header)}")

    def records(self, report: Callable[[int, str], None]) -> Iterator[Record]:
        reader = Reader()
        reader.file = self._source.name
        order, searched = self._source.options.dates, False
        for line, row in self._rows(report):
            reader.line = line
            reader.position += 1
            try:
                message = self._message(row)
                order = order or date_order(str(message.get("time")))
                try:
                    record = archived_record(message, order)
                except AmbiguousDate as error:
                    if searched or not (order := self._date_order()):
                        raise InputError(f"{self._source.label}:{line}: {error}") from None
                    record, searched = archived_record(message, order), True
                yield reader.complete(record)
            except InputError:
                raise
            except MISSHAPEN as error:
                report(line, cause_of(error, "CSV"))

    def _rows(self, report: Callable[[int, str], None]) -> Iterator[tuple[int, list[str]]]:
        with self._source.open_text() as file:
            lines = islice(iter(lambda: file.readline(limits.LINE_BYTES), ""), self._above + 1, None)
            rows = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
            while True:
                line = self._above + rows.line_num + 2
                try:
                    row = next(rows, None)
                except csv.Error as error:
                    last = self._above + rows.line_num + 1
                    report(line, f"bad quoting{f' through line {last}' if last > line else ''}: {error}")
                    continue
                if row is None:
                    return
                if any(cell.strip() for cell in row) and row != self._header:
                    yield line, row

    def _message(self, row: list[str]) -> dict[str, Any]:
        width = len(self._header)
        if any(cell.strip() for cell in row[width:]) or len(row) <= max(
            self._columns["role"], self._columns["content"]
        ):
            raise ValueError(f"the row has {len(row)} cells, and the header has {width}")
        message: dict[str, Any] = {"content": row[self._columns["content"]].replace("\r\n", "\n")}
        for field, column in self._columns.items():
            if field != "content" and column < len(row) and (cell := row[column].strip()).lower() not in _NOTHING:
                message[field] = cell
        if "date" in message and len(message.get("time", "")) < 10 + 6 * (":" in message.get("time", "")[:3]):
            message["time"] = f"{message['date']} {message.get('time', '')}"
        if re.fullmatch(r"\d{5}([.,]\d+)?", time := message.get("time", "")) and int(time[:5]) in _SPREADSHEET_DAYS:
            message["time"] = round((float(time.replace(",", ".")) - 25_569) * 86_400)
        if "tool_calls" in message:
            message["tool_calls"] = decode_json(message["tool_calls"].encode())
        return message

    def _date_order(self) -> DateOrder | None:
        """One date past the 12th settles the order for the whole file."""
        column = self._columns.get("date", self._columns["time"])
        cells = (row[column] for _, row in self._rows(lambda line, cause: None) if column < len(row))
        return next(filter(None, map(date_order, cells)), None)


def _plain(header: str) -> str:
    return re.sub(r"\(.*\)|[\W_]+", "", header.lower())
