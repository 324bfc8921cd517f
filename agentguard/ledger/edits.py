"""Makes and measures an edit. A change may alter only one short run of neighbouring lines."""

from dataclasses import dataclass

from agentguard.errors import InputError
from agentguard.ledger.refusal import Refused
from agentguard.support.files import decode, digest

# A longer replacement is a rewrite, and a score could not say which part of it mattered.
MAX_LINES = 40


@dataclass(frozen=True)
class LineEdit:
    """The lines that were removed from a file and those that were added in their place, at `line` (counted from 1)."""

    line: int
    removed: list[str]
    added: list[str]

    @property
    def operation(self) -> str:
        """One of "addition", "deletion" and "replacement"."""
        if not self.removed:
            return "addition"
        if not self.added:
            return "deletion"
        return "replacement"

    @property
    def hash(self) -> str:
        """Identifies the edit by its words alone, whatever their spacing and their position in the file."""
        return digest(" ".join(self.removed).split(), " ".join(self.added).split())

    def diff(self) -> list[str]:
        """The removed lines after "- ", then the added ones after "+ "."""
        return [f"- {line}" for line in self.removed] + [f"+ {line}" for line in self.added]


def one_edit(before: bytes | None, after: bytes, name: str, *, ignore_line: str | None = None) -> LineEdit:
    """Finds the one run of lines in which two versions of a file differ.

    Args:
        before: The file as it is, or None for a new file, which may have any length.
        after: The file as it would be.
        name: Its name, for messages.
        ignore_line: The first line that starts with this text may differ too, and is not part of the edit.

    Raises:
        InputError: If they do not differ.
        Refused: If they differ in several places, or in more than `MAX_LINES` lines.
    """
    old = decode(before or b"", name).splitlines()
    new = decode(after, name).splitlines()
    if ignore_line:
        _restore_line(ignore_line, old, new)
    start = _common_prefix_length(old, new)
    end = _common_prefix_length(old[start:][::-1], new[start:][::-1])
    edit = LineEdit(start + 1, old[start : len(old) - end], new[start : len(new) - end])
    if not edit.removed and not edit.added:
        raise InputError(f"{name}: the candidate changes nothing")
    if between := _unchanged_line_inside(edit):
        raise Refused(f"{name}: this is more than one edit, on both sides of line {between}. Propose them one by one.")
    size = max(len(edit.removed), len(edit.added))
    if before is not None and size > MAX_LINES:
        raise Refused(f"{name}: the edit covers {size} lines, and the limit is {MAX_LINES}. Propose it in parts.")
    return edit


def substitute(before: bytes | None, old: str, new: str, name: str) -> bytes:
    """Replaces, deletes or adds text in a file's contents. All other bytes stay as they are.

    Args:
        before: The contents, in UTF-8, or None if there is no file yet.
        old: Text that occurs exactly once. If it is empty, `new` is added as the last line.
        new: What replaces it. Its line endings are made to match the file's.
        name: The file's name, for messages.

    Returns:
        The edited contents. Nothing is written.

    Raises:
        InputError: If the file is not UTF-8 text, or `old` does not occur exactly once.
    """
    data = before or b""
    decode(data, name)  # Raises if it is not text.
    if b"\0" in data:
        raise InputError(f"{name}: this is not UTF-8 text. Give the edited copy as a file instead.")
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    old_bytes, new_bytes = _encode(old, newline), _encode(new, newline)
    if not old_bytes:
        return _add_line(data, new_bytes, newline)
    occurrences = data.count(old_bytes)
    if occurrences != 1:
        raise InputError(f"{name}: {old!r} occurs {occurrences} times, and must occur exactly once")
    if not new_bytes:
        return _delete(data, old_bytes, newline)
    return data.replace(old_bytes, new_bytes)


def _encode(text: str, newline: bytes) -> bytes:
    return text.encode(errors="replace").replace(b"\r\n", b"\n").replace(b"\n", newline)


def _add_line(data: bytes, line: bytes, newline: bytes) -> bytes:
    if data and not data.endswith(b"\n"):
        data += newline
    return data + line.rstrip(b"\r\n") + newline


def _delete(data: bytes, text: bytes, newline: bytes) -> bytes:
    """Removes the text, and its line too if that would be left blank."""
    head, _, tail = data.partition(text)
    line_start = head[head.rfind(b"\n") + 1 :]
    if not line_start.strip() and tail.startswith(newline) and not text.endswith(b"\n"):
        return head.removesuffix(line_start) + tail.removeprefix(newline)
    return head + tail


def _restore_line(prefix: str, old: list[str], new: list[str]) -> None:
    """In `new`, puts the first line with this prefix back to what it is in `old`."""
    original = next((line for line in old if line.startswith(prefix)), None)
    index = next((index for index, line in enumerate(new) if line.startswith(prefix)), None)
    if original is not None and index is not None:
        new[index] = original


def _common_prefix_length(old: list[str], new: list[str]) -> int:
    for index, (old_line, new_line) in enumerate(zip(old, new, strict=False)):
        if old_line != new_line:
            return index
    return min(len(old), len(new))


def _unchanged_line_inside(edit: LineEdit) -> int | None:
    """The number of a line with words in it that is both removed and added, and so lies between two edits."""
    added = {line for line in edit.added if any(map(str.isalnum, line))}
    return next((number for number, line in enumerate(edit.removed, edit.line) if line in added), None)
