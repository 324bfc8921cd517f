"""Reads CSV as people and spreadsheets save it: with any usual delimiter, and perhaps a title above the header."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from agentguard.support import limits

DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 30
_EXCEL_DELIMITER_LINE = re.compile(r"sep=.\s*")


class TableRow(NamedTuple):
    """A row's cells, and the line on which it starts, counted from 1."""

    line: int
    cells: list[str]


class TableHeader(NamedTuple):
    """The row that names the columns, its first and last lines, and the delimiter that it shows the table to have."""

    cells: list[str]
    line: int
    last_line: int
    delimiter: str


class QuotingError(NamedTuple):
    """A row that is not valid CSV, from its first line to the one where the parser gave up."""

    line: int
    last_line: int
    cause: str


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line taken alone. It has none if it is not CSV."""
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def find_header(
    lines: Sequence[str], is_header: Callable[[TableRow], bool], delimiters: str = DELIMITERS
) -> TableHeader | None:
    """Finds the header, and with it the delimiter.

    Args:
        lines: The file's first lines. Each is tried afresh, so that a stray quote in a title does no harm.
        is_header: Whether a row names the columns that the caller needs.
        delimiters: The delimiters to try on each line, in order.

    Returns:
        The first row that `is_header` accepts, or None.
    """
    for index in range(len(lines)):
        for delimiter in delimiters:
            for header in _possible_headers(lines, index, delimiter):
                if is_header(TableRow(header.line, header.cells)):
                    return header
    return None


def _possible_headers(lines: Sequence[str], index: int, delimiter: str) -> Iterator[TableHeader]:
    """The row that starts at this line, if a quoted name carries it over more lines, and then the line alone."""
    reader = csv.reader(lines[index:], delimiter=delimiter, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        cells = next(reader, [])
        if reader.line_num > 1:
            yield TableHeader(cells, index + 1, index + reader.line_num, delimiter)
    yield TableHeader(split_line(lines[index], delimiter), index + 1, index + 1, delimiter)


def read_rows(
    lines: Iterable[str],
    delimiter: str,
    on_error: Callable[[QuotingError], None],
    *,
    skip_lines: int = 0,
    strict: bool = True,
) -> Iterator[TableRow]:
    """Streams the rows of a table, without blank ones and without Excel's opening `sep=;` line.

    Args:
        lines: The whole file, with its line endings.
        delimiter: What stands between cells.
        on_error: Is told of each row that is not valid CSV. Unless it raises, reading goes on after that row.
        skip_lines: How many lines to pass over first.
        strict: Whether text after a closing quote, or a quote that is never closed, is an error.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    reader = csv.reader(islice(lines, skip_lines, None), delimiter=delimiter, skipinitialspace=True, strict=strict)
    while True:
        line = skip_lines + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            on_error(QuotingError(line, skip_lines + reader.line_num, str(error)))
            continue
        if cells is None:
            return
        if line == 1 and _EXCEL_DELIMITER_LINE.fullmatch(delimiter.join(cells)):
            continue
        if any(map(str.strip, cells)):
            yield TableRow(line, cells)


def rows_below(
    header: TableHeader, lines: Iterable[str], on_error: Callable[[QuotingError], None], *, strict: bool = True
) -> Iterator[TableRow]:
    """Streams the rows under a header as `read_rows` does. A repeat of the header, as in joined files, is left out."""
    names = [_comparable(cell) for cell in header.cells]
    for row in read_rows(lines, header.delimiter, on_error, skip_lines=header.last_line, strict=strict):
        if _comparable(row.cells[0]) != names[0] or [_comparable(cell) for cell in row.cells] != names:
            yield row


def _comparable(cell: str) -> str:
    return cell.strip().casefold().replace("_", " ")
