"""What counts as one bounded edit."""

from dataclasses import dataclass

from agentguard.errors import InputError
from agentguard.support.files import decode, digest

# A longer replacement is a rewrite, and a score could not say which part of it mattered.
MAX_LINES = 40


class Refused(InputError):
    """A check said no. Nothing was changed."""


@dataclass(frozen=True)
class Edit:
    line: int
    removed: list[str]
    added: list[str]

    @property
    def operation(self) -> str:
        return "replacement" if self.removed and self.added else "deletion" if self.removed else "addition"

    @property
    def hash(self) -> str:
        """The same for the same words, wherever other edits have since moved them."""
        return digest(*(" ".join(lines).split() for lines in (self.removed, self.added)))

    def diff(self) -> list[str]:
        return [f"- {line}" for line in self.removed] + [f"+ {line}" for line in self.added]


def one_edit(before: bytes | None, after: bytes, name: str, *, free: str | None = None) -> Edit:
    """The one run of lines that differs. The first line that starts with `free` may change as well."""
    old, new = decode(before or b"", name).splitlines(), decode(after, name).splitlines()
    if free:
        was, now = (next((at for at, line in enumerate(text) if line.startswith(free)), None) for text in (old, new))
        if was is not None and now is not None:
            new[now] = old[was]
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    edit = Edit(start + 1, old[start : len(old) - end], new[start : len(new) - end])
    if not edit.removed and not edit.added:
        raise InputError(f"{name}: the candidate changes nothing")
    kept = {line for line in edit.added if any(map(str.isalnum, line))}.intersection(edit.removed)
    if kept:
        between = next(at for at, line in enumerate(edit.removed, edit.line) if line in kept)
        raise Refused(f"{name}: this is more than one edit, on both sides of line {between}. Propose them one by one.")
    if before is not None and (size := max(len(edit.removed), len(edit.added))) > MAX_LINES:
        raise Refused(f"{name}: the edit covers {size} lines, and the limit is {MAX_LINES}. Propose it in parts.")
    return edit


def substitute(before: bytes | None, old: str, new: str, name: str) -> bytes:
    """Replaces `old`, which must occur once, or else adds `new` at the end. All other bytes stay as they are."""
    data = before or b""
    decode(data, name)
    if b"\0" in data:
        raise InputError(f"{name}: this is not UTF-8 text. Give the edited copy as a file instead.")
    ending = b"\r\n" if b"\r\n" in data else b"\n"
    find, put = (text.encode(errors="replace").replace(b"\r\n", b"\n").replace(b"\n", ending) for text in (old, new))
    if not find:
        return data + (ending if data and not data.endswith(b"\n") else b"") + put.rstrip(b"\r\n") + ending
    if (found := data.count(find)) != 1:
        raise InputError(f"{name}: {old!r} occurs {found} times, and must occur exactly once")
    start, _, end = data.partition(find)
    line_start = start[start.rfind(b"\n") + 1 :]
    if not put and not line_start.strip() and end.startswith(ending) and not find.endswith(b"\n"):
        return start.removesuffix(line_start) + end.removeprefix(ending)  # Leave no empty line behind.
    return start + put + end


def _shared(old: list[str], new: list[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
