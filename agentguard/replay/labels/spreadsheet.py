"""Labels in a spreadsheet, and back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from agentguard.errors import InputError
from agentguard.replay.labels.store import Label, Labels, check_label, make_key
from agentguard.support.files import decode

_COLUMNS = ("key", "label", "before", "text", "after", "by", "at", "drawn_for", "fired")
# What a spreadsheet would run. Such a cell gets an apostrophe in front, and so does one that looks as if it had.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")


def to_csv(labels: Iterable[Label]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    for label in labels:
        cells = [*(getattr(label, column) for column in _COLUMNS[:-1]), "yes" if label.fired else "no"]
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.


def import_csv(path: Path, labels: Labels, choices: Sequence[str], *, by: str, at: str) -> dict[str, int]:
    """Adds the file's labels, or none of them if a row is bad. `by` and `at` fill in what the file does not say."""
    found: dict[str, Label] = {}
    blank = 0
    for line, row in _rows(path):
        label = _label(row, f"{path}:{line}")
        if not label.label:
            blank += 1
        elif found.setdefault(label.key, check_label(label, choices, f"{path}:{line}")).label != label.label:
            raise InputError(f"{path}:{line}: an earlier row gives {label.key} another label. Keep one of them.")
    new = []
    for key, label in found.items():
        old = labels.get(key)
        if old is None:
            new.append(replace(label, by=label.by or by, at=label.at or at))
        elif old.label != label.label:  # A row that was edited still names its first labeller.
            new.append(replace(old, label=label.label, by=by if label.by in ("", old.by) else label.by, at=at))
    changed = sum(label.key in labels for label in new)
    labels.add(new)
    return {"added": len(new) - changed, "changed": changed, "unchanged": len(found) - len(new), "blank": blank}


def _label(row: dict[str, str], place: str) -> Label:
    key = row.get("key", "").strip()
    if not key and row.get("session") and row.get("message"):
        key = make_key(row["session"].strip(), row["message"].strip(), row.get("call", "").strip() or None)
    fired = row.get("fired", "").strip().lower()
    if fired not in ("", "yes", "true", "y", "1", "no", "false", "n", "0"):
        raise InputError(f"{place}: fired: {fired!r:.60} should be yes or no")
    return Label(
        key=key,
        label=_name(row.get("label", "")),
        fired=fired not in ("no", "false", "n", "0"),
        by=row.get("by", "").strip(),
        at=row.get("at", "").strip(),
        drawn_for=row.get("drawn_for", "").strip(),
        text=row.get("text", ""),
        before=row.get("before", ""),
        after=row.get("after", ""),
    )


def _name(cell: str) -> str:
    return "_".join(cell.casefold().replace("-", " ").split())


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    text = decode(path.read_bytes(), path)
    lines = io.StringIO(text).readlines()
    start, delimiter, header = _header(lines[:20], path)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 2
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(f"{path}:{line}: this row has {len(cells)} cells, and the header has {len(header)}")
            if any(cell.strip() for cell in cells) and [_name(cell) for cell in cells] != header:
                plain = (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell[1:]) else cell for cell in cells)
                yield line, dict(zip(header, plain, strict=False))
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}:{line}: not valid CSV: {error}. Is a quote left open?") from None


def _header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's position, delimiter and names. People put titles above it."""
    for index, line in enumerate(lines):
        for delimiter in ",;\t|":
            names = [_name(cell.strip().strip('"')) for cell in line.split(delimiter)]
            if "label" in names and ("key" in names or {"session", "message"} <= set(names)):
                for name in _COLUMNS:
                    if names.count(name) > 1:
                        raise InputError(f"{path}:{index + 1}: two columns are named {name}")
                return index, delimiter, names
    raise InputError(f"{path}:1: no header row names the columns label and key (or label, session and message)")
