"""Tells an archive's format from its contents."""

import codecs
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from agentguard.archives.base import SHAPE_ERRORS, Damage, Reader, unwrapped
from agentguard.archives.formats import checkpoints, index_table
from agentguard.archives.formats.spreadsheet import CsvArchive
from agentguard.archives.jsonstream import BANNER, WHOLE_CHARS, BrokenJson, JsonStream
from agentguard.archives.sources import SQLITE_SIGNATURE, UNPACKING_ERRORS, Layout, ReadOptions, Source
from agentguard.errors import InputError, suggest
from agentguard.support.imports import import_object
from agentguard.support.lenient_json import decode_json, values_on_line

# The shipped readers, in `formats/`. They are asked in this order, so the loosest shapes come last.
READERS = (
    "claude_code:ClaudeCode",
    "codex:Codex",
    "openclaw:OpenClaw",
    "chatgpt:ChatGPT",
    "claude_ai:ClaudeAI",
    "open_webui:OpenWebUI",
    "gemini_cli:GeminiCLI",
    "opencode:OpenCode",
    "langsmith:LangSmith",
    "otel:OpenTelemetry",
    "langfuse:Langfuse",
    "sharegpt:ShareGPT",
    "messages:LangChain",
    "messages:Native",
    "messages:OpenAI",
    "specstory:SpecStory",
)
EMPTY_FILE = "it is empty"

# Reader classes, by the `module:Class` from which another process can import them.
ReaderClasses: TypeAlias = Mapping[str, type[Reader]]

# A folder may hold thousands of files, and nearly all of them show their format in their first two values.
_SAMPLE_SIZES = (2, 200)
_DOCUMENT_SAMPLE_CHARS = 2**20


class _UnknownFormat(InputError):
    pass


class _JsonSample(NamedTuple):
    """A file's first JSON values, whether they stand on lines or in one document, and why there are none."""

    layout: Layout
    values: list[Any]
    fault: str = ""


def load_readers(options: ReadOptions) -> ReaderClasses:
    """The readers to ask, the user's own first. With `options.format`, only the reader of that format.

    Raises:
        InputError: If one of the user's readers is unfit, or no format has that name.
    """
    readers = dict(map(_load_own_reader, options.readers)) | _shipped_readers()
    names = format_names(readers)
    if options.format and options.format not in names:
        raise InputError(f"there is no format {options.format!r}. {suggest(options.format, names)}")
    return {reference: reader for reference, reader in readers.items() if options.format in (None, reader.name)}


def format_names(readers: ReaderClasses) -> list[str]:
    """The formats of these readers, and the two that need none."""
    return [*(reader.name for reader in readers.values()), "csv", "langgraph"]


@cache
def _shipped_readers() -> dict[str, type[Reader]]:
    references = [f"agentguard.archives.formats.{each}" for each in READERS]
    return {reference: import_object(reference, Path()) for reference in references}


def _load_own_reader(given: str) -> tuple[str, type[Reader]]:
    file, _, name = given.rpartition(":")
    reference = f"{os.path.abspath(file)}:{name}" if file.endswith(".py") else given
    reader = import_object(reference, Path())
    if not (isinstance(reader, type) and issubclass(reader, Reader) and hasattr(reader, "name")):
        raise InputError(f"{given} should be a subclass of agentguard.archives.Reader, with a name")
    if reader.detect is Reader.detect or reader.read is Reader.read:
        raise InputError(f"{given} needs both a detect(value) and a read(value) method")
    return reference, reader


def detect_format(source: Source, readers: ReaderClasses) -> Source | Damage:
    """The source with its encoding, format and layout filled in, or else the reason why it is not an archive."""
    with suppress(*UNPACKING_ERRORS):  # `_detect` meets the same damage, and reports it.
        source = source.with_encoding()
    for sample_size in _SAMPLE_SIZES:
        try:
            return _detect(source, readers, sample_size)
        except _UnknownFormat as error:
            cause = str(error)
    return Damage(source.label, 0, cause)


def _detect(source: Source, readers: ReaderClasses, sample_size: int) -> Source:
    try:
        lines, packed = _first_lines(source, sample_size)
        if not lines:
            raise _UnknownFormat(EMPTY_FILE)
        if lines[0].startswith(SQLITE_SIGNATURE):
            return _as_database(source, packed)
        sample = _sample_json(source, lines, sample_size)
    except UNPACKING_ERRORS as error:
        raise _UnknownFormat(f"it cannot be unpacked ({error})") from None
    for reference, reader in readers.items():
        values = _as_text(lines) if reader.text else sample.values
        if reader.marked_at_start:
            values = values[:1]
        if source.options.format or any(unwrapped(reader, value) for value in values):
            layout = "lines" if reader.text else sample.layout
            source = replace(source, format=reader.name, reader=reference, layout=layout, packed=packed)
            if layout == "lines" and reader.independent and not packed:
                return _as_resumable(source, lines)
            return source
    if b"\0" in lines[0] and not sample.values:
        raise _UnknownFormat("its format is unknown: it is not text, or is UTF-16 without a byte-order mark")
    return _as_table(replace(source, packed=packed), sample)


def _first_lines(source: Source, count: int) -> tuple[list[bytes], bool]:
    """The first lines that are not blank, and whether the file can be read only from its start."""
    lines: list[bytes] = []
    size = 0
    with source.open() as file:
        try:
            while len(lines) < count and size < 2 * WHOLE_CHARS and (line := file.readline(WHOLE_CHARS)):
                size += len(line)
                if _first_byte(line):
                    lines.append(line)
        except UNPACKING_ERRORS:
            if not lines:
                raise
        return lines, not file.seekable()


def _first_byte(line: bytes) -> bytes:
    return line.removeprefix(codecs.BOM_UTF8).lstrip()[:1]


def _as_text(lines: list[bytes]) -> list[str]:
    return [line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in lines]


def _sample_json(source: Source, lines: list[bytes], count: int) -> _JsonSample:
    parsed = [_parse_line(line) for line in lines]
    if _starts_json_lines(lines, parsed[0]):
        return _JsonSample("lines", [value for value in parsed if value is not None])
    fault = ""
    if _first_byte(lines[0]) in (b"[", b"{") or BANNER.match(lines[0][:100].decode(errors="replace")):
        _, values, fault = _sample_document(source, count)
        if not fault or any(isinstance(value, dict | list) for value in values):
            return _JsonSample("document", values, "" if values else "it holds an empty list")
    # It may still be JSON Lines whose first line is damaged.
    return _JsonSample("lines", [value for value in parsed if isinstance(value, dict)], fault)


def _starts_json_lines(lines: list[bytes], first_value: Any) -> bool:
    if len(lines) == 1:
        return isinstance(first_value, dict)
    if first_value is None:  # A damaged byte in the first line says nothing about the layout.
        first_value = _parse_line(lines[0].decode(errors="replace").encode())
    return isinstance(first_value, dict | list)


def _parse_line(line: bytes) -> Any:
    if len(line) >= WHOLE_CHARS:
        return None
    try:
        return decode_json(line)
    except ValueError:
        values, is_whole = values_on_line(line)
        return values[0] if is_whole else None


def _sample_document(source: Source, count: int) -> _JsonSample:
    values: list[Any] = []
    with source.open_text() as file:
        stream = JsonStream(file)
        try:
            for item in islice(stream, count):
                values.append(item.value)
                if stream.consumed > _DOCUMENT_SAMPLE_CHARS:
                    break
        except BrokenJson as error:
            return _JsonSample("document", values, f"line {error.line} is {error}")
        except UNPACKING_ERRORS as error:
            return _JsonSample("document", values, str(error))
    return _JsonSample("document", values)


def _as_resumable(source: Source, lines: list[bytes]) -> Source:
    """Reads the first lines on trial, to learn whether their messages are named by position."""
    trial = source.make_reader()
    trial.report = lambda line, cause: None
    trial.take_lines(lines, 1)
    return replace(source, resumable=True, positional=trial.positional)


def _as_table(source: Source, sample: _JsonSample) -> Source:
    """The last resort, for a file that no reader knows."""
    fault = sample.fault
    if source.options.format in (None, "csv") and not sample.values:
        try:
            CsvArchive(source)
        except (*UNPACKING_ERRORS, *SHAPE_ERRORS) as error:
            fault = fault or str(error)
        else:
            return replace(source, format="csv", layout="table")
    raise _UnknownFormat(f"its format is unknown: {fault or _describe(sample.values)}")


def _describe(values: list[Any]) -> str:
    for value in values:
        if isinstance(value, dict) and value:
            return f"it is JSON with the keys {', '.join(islice(value, 8)):.200}"
    return "it holds no messages"


def _as_database(source: Source, packed: bool) -> Source:
    if packed:
        raise _UnknownFormat("it is a compressed SQLite database. Unpack it first.")
    tables = checkpoints.sqlite_tables(source)
    if tables >= index_table.TABLES:
        return replace(source, format="index", layout="index")
    if "checkpoints" in tables:
        return replace(source, format="langgraph", layout="checkpoints")
    raise _UnknownFormat("it is a SQLite database with neither LangGraph's checkpoints nor an agentguard index")
