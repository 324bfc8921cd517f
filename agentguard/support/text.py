"""The one place where the bytes of a user's file become text.

UTF-8 is read as it is. For anything else, chardet names the encoding. It is slow to import, so it is loaded only then.
"""

import codecs
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentguard.errors import InputError

UTF8 = "utf-8"
# On a few accents or curly quotes chardet can only guess, and such a file nearly always comes from Excel on Windows.
_USUAL_CODE_PAGE = "cp1252"
_ENOUGH_CONFIDENCE = 0.2  # chardet's own MINIMUM_THRESHOLD.
_SAMPLE_BYTES = 2**16
# Encodings in which a byte below 128 need not be the ASCII character. A file shows these in its first bytes.
_UNLIKE_ASCII = ("utf-16", "utf-32", "iso2022")
_PASSAGE_END = re.compile(rb'["\r\n]')


class EncodingGuess(NamedTuple):
    """The encoding to read a file in, and the one that chardet leaned to, which differs when it was unsure."""

    encoding: str
    likeliest: str


def _detect(data: bytes) -> tuple[str, float]:
    """The name of Python's codec for `data`, or "" if it is not text, and a confidence from 0 to 1."""
    import chardet

    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False)
    return found["encoding"] or "", found["confidence"]


def decode(data: bytes, path: str | Path) -> str:
    """The text of a file that must be read exactly, such as a card or a registry, so no code page is guessed.

    Args:
        data: UTF-8, or UTF-16 with its byte-order mark.
        path: Where the bytes came from, for the error.

    Returns:
        The text, with every line ending as a newline.

    Raises:
        InputError: If it is in another encoding.
    """
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        text = _decode_utf16(data, path, line=data.count(b"\n", 0, error.start) + 1)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode_utf16(data: bytes, path: str | Path, line: int) -> str:
    refusal = f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8."
    encoding, _ = _detect(data)
    if encoding == "utf-16":
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    if not encoding.startswith(_UNLIKE_ASCII):
        encoding = guess_encoding([data]).encoding
    raise InputError(refusal if encoding == UTF8 else f"{refusal} Its encoding may be {encoding}.")


def encoding_from_start(start: bytes) -> str | None:
    """UTF-16, UTF-32 or ISO-2022, if a file's first bytes show one of them. Such a file must be decoded throughout."""
    if b"\0" not in start and b"\x1b$" not in start:  # UTF-8 text has neither, so it never waits for chardet.
        return None
    encoding, _ = _detect(start)
    # chardet gives these names for a byte-order mark. Its "utf-16-le" may be UTF-8 with a few stray zero bytes.
    if encoding in ("utf-16", "utf-32") or encoding.startswith("iso2022"):
        return encoding
    return None


def guess_encoding(chunks: Iterable[bytes]) -> EncodingGuess:
    """The encoding of a file that has bytes beyond ASCII. It is UTF-8 if no more than half of that text is damaged.

    Args:
        chunks: The file from its start, cut at line ends. Only as much is taken as makes a sample.
    """
    passages = _passages_beyond_ascii(chunks)
    foreign = [passage for passage in passages if not _is_utf8(passage)]
    if 2 * len(foreign) <= len(passages):
        return EncodingGuess(UTF8, UTF8)
    # English around the words would drown them, and a letter that stands alone fits any alphabet.
    words = [word for passage in foreign for word in passage.split() if len(word) > 1 and not word.isascii()]
    encoding, confidence = _detect(b" ".join(dict.fromkeys(words)))
    if not encoding or encoding.startswith((UTF8, *_UNLIKE_ASCII)):
        return EncodingGuess(_USUAL_CODE_PAGE, _USUAL_CODE_PAGE)
    return EncodingGuess(encoding if confidence >= _ENOUGH_CONFIDENCE else _USUAL_CODE_PAGE, encoding)


def _passages_beyond_ascii(chunks: Iterable[bytes]) -> list[bytes]:
    """The first lines or quoted strings that are not plain ASCII."""
    passages: list[bytes] = []
    for chunk in chunks:
        if not chunk.isascii():
            passages += [passage for passage in _PASSAGE_END.split(chunk) if not passage.isascii()]
            if sum(map(len, passages)) >= _SAMPLE_BYTES:
                break
    return passages


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _shows_utf8(chunk: bytes) -> bool:
    """Whether it is UTF-8 with at least one character beyond ASCII. Its last character may be cut short."""
    try:
        return not codecs.getincrementaldecoder(UTF8)().decode(chunk).isascii()
    except UnicodeDecodeError:
        return False


class Recoder:
    """Turns one pass over a file into UTF-8, a piece at a time.

    ASCII is the same in every code page, so the encoding is settled only at the first piece that goes beyond it.

    Args:
        guess: Gives the file's encoding. It is called only if that piece is not UTF-8.
        warn: Is told which code page was assumed, or that bytes had to be replaced.
        encoding: The encoding, if it is known already.
    """

    def __init__(
        self, guess: Callable[[], EncodingGuess], warn: Callable[[str], None], encoding: str | None = None
    ) -> None:
        self._guess = guess
        self._warn = warn
        self._encoding = encoding
        self._decoder: codecs.IncrementalDecoder | None = None

    def lines(self, lines: list[bytes]) -> list[bytes]:
        """The next lines as UTF-8. A damaged line of a UTF-8 file stays as it is, for its reader to refuse."""
        encoding = self._encoding or self._settle(b"".join(lines))
        if encoding is None or encoding == UTF8:
            return lines
        return [line.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace").encode() for line in lines]

    def repaired(self, line: bytes) -> bytes:
        """One of the lines that `lines` gave, with U+FFFD for any bytes that are still not UTF-8."""
        if line.isascii() or _is_utf8(line):
            return line
        self._warn_of_damage()
        return line.decode(errors="replace").encode()

    def chunk(self, chunk: bytes) -> bytes:
        """The next bytes as UTF-8, with U+FFFD for any that cannot be decoded. Pass b"" at the end of the file."""
        if self._decoder is None:
            if not (encoding := self._encoding or self._settle(chunk)):
                return chunk
            self._decoder = codecs.getincrementaldecoder(encoding)()
            chunk = chunk.removeprefix(codecs.BOM_UTF8) or chunk
        state = self._decoder.getstate()
        try:
            return self._decoder.decode(chunk, final=not chunk).encode()
        except UnicodeDecodeError:
            self._warn_of_damage()
            self._decoder.setstate(state)
            self._decoder.errors = "replace"
            return self._decoder.decode(chunk, final=not chunk).encode()

    def _warn_of_damage(self) -> None:
        self._warn(f"some bytes are not valid in its encoding, {self._encoding}, and were read as U+FFFD")

    def _settle(self, piece: bytes) -> str | None:
        if piece.isascii():
            return None
        guess = EncodingGuess(UTF8, UTF8) if _shows_utf8(piece) else self._guess()
        if guess.encoding != UTF8:
            doubt = "" if guess.likeliest == guess.encoding else f" (it could also be {guess.likeliest})"
            self._warn(
                f"this is not UTF-8, so its encoding was assumed to be {guess.encoding}{doubt}. "
                "If the text looks wrong, save the file as UTF-8."
            )
        self._encoding = guess.encoding
        return guess.encoding
