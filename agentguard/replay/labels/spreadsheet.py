"""Exports labels as CSV for a spreadsheet, and imports them again."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from agentguard.errors import InputError
from agentguard.replay.labels.store import Label, Labels, check_label, make_key
from agentguard.support.files import decode
from agentguard.support.tables import HEADER_SEARCH_LINES, QuotingError, TableRow, find_header, rows_below
from agentguard.workspace import checked_name

_COLUMNS = ("key", "label", "before", "text", "after", "by", "at", "drawn_for", "fired")
# A cell that a spreadsheet would run as a formula is escaped with an apostrophe. So is one that looks escaped already.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")


def to_csv(labels: Iterable[Label]) -> bytes:
    """A CSV file with a row for each label, which `import_csv` reads back unchanged."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for label in labels:
        cells = [*(getattr(label, column) for column in _COLUMNS[:-1]), "yes" if label.fired else "no"]
        writer.writerow(map(_escaped, cells))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the byte-order mark to read UTF-8.


def drawn_for(path: Path) -> str | None:
    """The name of the card or trigger for which a spreadsheet's rows were drawn. None if they do not say.

    Raises:
        InputError: If they name several, whose labels do not belong in one file.
    """
    name = None
    for line, row in _rows(path):
        named = row.get("drawn_for", "").strip().partition("@")[0]
        if not named:
            continue
        try:
            checked_name(named)
        except InputError as error:
            raise InputError(f"{path}:{line}: drawn_for: {error}") from None
        if name not in (None, named):
            raise InputError(f"{path}:{line}: drawn_for: this row is for {named}, and an earlier one for {name}")
        name = named
    return name


def count_unsaved(path: Path, labels: Labels) -> int:
    """How many of a spreadsheet's labels were never added to the store. 0 if the file is no such spreadsheet."""
    try:
        rows = [_label(row, str(path)) for _, row in _rows(path)]
    except (InputError, OSError):
        return 0
    saved = {(label.key, label.label) for label in labels.history}
    return sum((row.key, row.label) not in saved for row in rows if row.label)


def import_csv(path: Path, labels: Labels, choices: Sequence[str], *, by: str, at: str) -> dict[str, int]:
    """Adds a spreadsheet's labels to the store, or none of them if a row is bad.

    Args:
        path: A CSV file with the columns `label` and `key`, or `label`, `session` and `message`.
        labels: The store to add them to.
        choices: The labels that are allowed.
        by: Who gets the credit for a row that names nobody, or that was edited.
        at: The time to record for such a row.

    Returns:
        How many rows were `added`, `changed`, `unchanged` and `blank`.

    Raises:
        InputError: With the line of the first bad row.
    """
    found, blank = _read_labels(path, choices)
    counts = {"added": 0, "changed": 0, "unchanged": 0, "blank": blank}
    new = []
    for key, label in found.items():
        old = labels.get(key)
        if old is None:
            counts["added"] += 1
            new.append(replace(label, by=label.by or by, at=label.at or at))
            continue
        # The row may be from another version's sample than the one in which the message was first labelled.
        resampled = replace(old, drawn_for=label.drawn_for, fired=label.fired) if label.drawn_for else old
        if old.label != label.label:
            counts["changed"] += 1
            editor = by if label.by in ("", old.by) else label.by  # An edited row still names its first labeller.
            new.append(replace(resampled, label=label.label, by=editor, at=at))
            continue
        counts["unchanged"] += 1
        if resampled != old:
            new.append(resampled)
    labels.add(new)
    return counts


def _read_labels(path: Path, choices: Sequence[str]) -> tuple[dict[str, Label], int]:
    """The file's labels by key, and the number of rows that were left without a label."""
    found: dict[str, Label] = {}
    blank = 0
    for line, row in _rows(path):
        where = f"{path}:{line}"
        label = _label(row, where)
        if not label.label:
            blank += 1
            continue
        first = found.setdefault(label.key, check_label(label, choices, where))
        if first.label != label.label:
            raise InputError(f"{where}: an earlier row gives {label.key} another label. Keep one of them.")
    return found, blank


def _label(row: dict[str, str], where: str) -> Label:
    key = row.get("key", "").strip()
    if not key and row.get("session") and row.get("message"):
        key = make_key(row["session"].strip(), row["message"].strip(), row.get("call", "").strip() or None)
    fired = row.get("fired", "").strip().lower()
    if fired not in ("", "yes", "true", "y", "1", "no", "false", "n", "0"):
        raise InputError(f"{where}: fired: {fired!r:.60} should be yes or no")
    return Label(
        key=key,
        label=_snake_case(row.get("label", "")),
        fired=fired not in ("no", "false", "n", "0"),
        by=row.get("by", "").strip(),
        at=row.get("at", "").strip(),
        drawn_for=row.get("drawn_for", "").strip(),
        text=row.get("text", ""),
        before=row.get("before", ""),
        after=row.get("after", ""),
    )


def _snake_case(cell: str) -> str:
    return "_".join(cell.casefold().replace("-", " ").split())


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells by column name."""

    def refuse(error: QuotingError) -> None:
        raise InputError(f"{path}:{error.line}: not valid CSV: {error.cause}. Is a quote left open?")

    lines = io.StringIO(decode(path.read_bytes(), path)).readlines()
    header = find_header(lines[:HEADER_SEARCH_LINES], _is_header)
    if header is None:
        raise InputError(f"{path}:1: no header row names the columns label and key (or label, session and message)")
    names = [_snake_case(cell) for cell in header.cells]
    for name in _COLUMNS:
        if names.count(name) > 1:
            raise InputError(f"{path}:{header.line}: two columns are named {name}")
    for line, cells in rows_below(header, lines, refuse):
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(f"{path}:{line}: this row has {len(cells)} cells, and the header has {len(names)}")
        yield line, dict(zip(names, map(_unescaped, cells), strict=False))


def _is_header(row: TableRow) -> bool:
    names = {_snake_case(cell) for cell in row.cells}
    return {"label", "key"} <= names or {"label", "session", "message"} <= names


def _escaped(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell
