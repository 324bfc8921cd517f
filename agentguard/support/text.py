"""The one place that settles how the bytes of a user's file become text."""

import codecs
from collections.abc import Iterable
from pathlib import Path

from agentguard.errors import InputError

UTF8 = "utf-8"
UNICODE_ENCODINGS = (UTF8, "utf-16", "utf-32")
# On a few words chardet takes Windows-1252 for other Latin code pages, Hebrew, Thai or Big5, so those are left out.
_CODE_PAGES = ("cp1252", "cp1251", "koi8-r", "cp1253", "cp1256", "cp932", "euc_jis_2004", "gb18030", "cp949")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SAMPLE_PASSAGES = 1_000
_GAPS_TO_LETTER = bytes.maketrans(bytes(range(33)), b"t" * 33)


def decode(data: bytes, path: str | Path) -> str:
    """The text of a settings file, with every line ending as a newline. No code page is guessed.

    Raises:
        InputError: If `data` is neither UTF-8 nor UTF-16 with its byte-order mark. The message names `path`.
    """
    try:
        text = data.decode("utf-16" if data.startswith(_UTF16_MARKS) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_utf8(data: bytes) -> bool:
    """Whether all of it is valid UTF-8."""
    return data.decode(errors="ignore").encode() == data


def detect_encoding(start: bytes, chunks: Iterable[bytes]) -> str:
    """The name of Python's codec for an archive, given its first bytes and its contents in chunks of whole lines."""
    sample = start[:4] if start.startswith((*_UTF16_MARKS, codecs.BOM_UTF32_BE)) else _sample_unless_utf8(chunks)
    if not sample:
        return UTF8
    import chardet  # It is slow to import.

    found = chardet.detect(sample, include_encodings=UNICODE_ENCODINGS + _CODE_PAGES, compat_names=False)
    return found["encoding"] or UTF8


def _sample_unless_utf8(chunks: Iterable[bytes]) -> bytes:
    """The first lines or quoted strings that go beyond ASCII. Nothing if half are UTF-8: the rest are damage."""
    passages: list[bytes] = []
    for chunk in chunks:
        if chunk.isascii():
            continue
        if not passages and is_utf8(chunk):
            return b""
        passages += [passage for passage in chunk.replace(b'"', b"\n").splitlines() if not passage.isascii()]
        if 2 * sum(map(is_utf8, passages)) >= len(passages):
            return b""
        if len(passages) >= _SAMPLE_PASSAGES:
            break
    # chardet takes an accent beside a space for Cyrillic or Greek. Beside a Latin letter, it seldom does.
    return b"".join(b" %s " % passage for passage in passages).translate(_GAPS_TO_LETTER)
