"""Finds the archives under some paths, and tells each one's format from its contents."""

import csv
import filecmp
import os
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from agentguard.archives.base import MISSHAPEN, Damage, Reader, unwrapped
from agentguard.archives.formats import checkpoints, index_table
from agentguard.archives.formats import spreadsheet as table
from agentguard.archives.jsonstream import WHOLE_CHARS, Broken, JsonStream
from agentguard.archives.sources import SPOILT, Layout, ReadOptions, Source
from agentguard.errors import InputError, suggest
from agentguard.support.imports import import_object
from agentguard.support.lenient_json import decode_json

# Asked in this order: the loosest shapes come last.
READERS = (
    "claude_code:ClaudeCode",
    "codex:Codex",
    "openclaw:OpenClaw",
    "chatgpt:ChatGPT",
    "claude_ai:ClaudeAI",
    "open_webui:OpenWebUI",
    "otel:OpenTelemetry",
    "langfuse:Langfuse",
    "sharegpt:ShareGPT",
    "messages:LangChain",
    "messages:Native",
    "messages:OpenAI",
)

_SAMPLE_VALUES = 200
_EMPTY = "it is empty"
# Beside real sessions, tools keep copies and traces of them.
_NOT_ARCHIVES = re.compile(
    r"(^|/)(\.git|__MACOSX|__pycache__)/|(^|/)\.[^/]*$|\.(trajectory|checkpoint\.[^/]*)\.jsonl|\.bak\b[^/]*$"
    r"|-(wal|shm|journal)$|\.(png|jpe?g|gif|webp|wav|mp[34]|pdf|html|lock)$"
)
# Expected in an export or a folder of sessions, so not worth a warning.
_COMPANIONS = re.compile(
    r"[/\\](users?|projects|memories|message_feedback|model_comparisons|shared_conversations|sessions(-index)?)\.json$"
    r"|[/\\](export_manifest|user_settings)\.json$|\.(dat|md|ya?ml|py|meta\.json)$"
)


class Found(NamedTuple):
    sources: list[Source]
    ignored: list[Damage]  # Files in a folder or ZIP that are in no known format.


class _Unknown(InputError):
    pass


def find(paths: Iterable[str | os.PathLike[str]], options: ReadOptions | None = None) -> Found:
    """Every archive, in a fixed order. A path that holds none is an error."""
    options = options or ReadOptions()
    readers = _readers(options)
    table.check_columns(options.columns)
    sources: dict[tuple[str, str | None], Source] = {}
    ignored: list[Damage] = []
    for given in map(str, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if checkpoints.is_url(given):
            label = checkpoints.without_password(given)
            sources[given, None] = Source(label, given, format="langgraph", layout="checkpoints")
            continue
        found = [each if isinstance(each, Damage) else _detect(each, readers) for each in files(given, options)]
        unknown = [each for each in found if isinstance(each, Damage)]
        known = [each for each in found if isinstance(each, Source)]
        if not known:
            raise InputError(_nothing_in(given, unknown, readers))
        ignored += [each for each in unknown if each.cause != _EMPTY and not _COMPANIONS.search(each.file)]
        for source in known:
            sources.setdefault((os.path.realpath(source.path), source.member), source)
    return Found(_named(list(sources.values())), ignored)


def _nothing_in(given: str, unknown: list[Damage], readers: dict[str, type[Reader]]) -> str:
    if not unknown:
        return f"{given}: there is no archive in it"
    first = unknown[0]
    text = f"{first.file}: {first.cause}"
    if first.file != given:
        text = f"{given}: none of its {len(unknown)} files is an archive. For one, {text}"
    if first.cause == _EMPTY:
        return text
    names = ", ".join([*(reader.name for reader in readers.values()), "csv", "langgraph"])
    return f"{text}\nThe formats are {names}. For another, write a reader and pass it with --reader."


@cache
def _shipped() -> dict[str, type[Reader]]:
    return {name: import_object(name, Path()) for name in (f"agentguard.archives.formats.{each}" for each in READERS)}


def _readers(options: ReadOptions) -> dict[str, type[Reader]]:
    readers = {}
    for given in options.readers:
        file, _, name = given.rpartition(":")
        reference = f"{os.path.abspath(file)}:{name}" if file.endswith(".py") else given
        reader = readers[reference] = import_object(reference, Path())
        if not (isinstance(reader, type) and issubclass(reader, Reader) and hasattr(reader, "name")):
            raise InputError(f"{given} should be a subclass of agentguard.archives.Reader, with a name")
        if reader.detect is Reader.detect or reader.read is Reader.read:
            raise InputError(f"{given} needs both a detect(value) and a read(value) method")
    readers |= _shipped()
    names = [*(reader.name for reader in readers.values()), "csv", "langgraph"]
    if options.format and options.format not in names:
        raise InputError(f"there is no format {options.format!r}. {suggest(options.format, names)}")
    return {reference: reader for reference, reader in readers.items() if options.format in (None, reader.name)}


def files(given: str, options: ReadOptions) -> Iterator[Source | Damage]:
    """What lies at a path, with no format found yet."""
    root = os.path.expanduser(given)
    if not os.path.exists(root):
        raise InputError(f"{given}: no such file or folder")
    if not os.path.isdir(root):
        if not os.path.isfile(root):
            raise InputError(f"{given}: a pipe or device cannot be read twice. Save it to a file first.")
        yield from _members(root, options)
        return
    refused: list[OSError] = []
    walked = set()
    for folder, folders, names in os.walk(root, onerror=refused.append, followlinks=True):
        walked.add(os.path.realpath(folder))
        folders[:] = sorted(name for name in folders if os.path.realpath(os.path.join(folder, name)) not in walked)
        for path in (os.path.join(folder, name) for name in sorted(names)):
            if os.path.isfile(path) and not _NOT_ARCHIVES.search(path[len(root) :].replace(os.sep, "/")):
                yield from _members(path, options)
    yield from (Damage(error.filename, 0, str(error.strerror)) for error in refused)


def _members(path: str, options: ReadOptions) -> Iterator[Source | Damage]:
    label = os.fsencode(path).decode(errors="replace")
    try:
        source = Source(label, os.path.abspath(path), size=os.path.getsize(path), options=options)
        with open(path, "rb") as file:
            if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                yield source
                return
            members = sorted(zipfile.ZipFile(file).infolist(), key=lambda member: member.filename)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        yield Damage(label, 0, f"this ZIP is damaged or incomplete ({error})")
        return
    except OSError as error:
        yield Damage(label, 0, str(error.strerror))
        return
    if any(member.filename in ("xl/workbook.xml", "content.xml") for member in members):
        yield Damage(label, 0, "this is a spreadsheet. Save its sheet as CSV.")
        return
    for member in members:
        if not member.filename.endswith("/") and not _NOT_ARCHIVES.search(member.filename):
            size = min(member.compress_size, source.size)
            yield replace(source, label=f"{label}/{member.filename}", member=member.filename, size=size)


def _detect(source: Source, readers: dict[str, type[Reader]]) -> Source | Damage:
    """A folder may hold thousands of files, and nearly all of them show their format at once."""
    for count in (2, _SAMPLE_VALUES):
        try:
            return _detect_from(source, readers, count)
        except _Unknown as error:
            cause = str(error)
    return Damage(source.label, 0, cause)


def _detect_from(source: Source, readers: dict[str, type[Reader]], count: int) -> Source:
    try:
        lines, packed = _first_lines(source, count)
        if not lines:
            raise _Unknown(_EMPTY)
        if lines[0].startswith(b"SQLite format 3\0"):
            return _database(source, packed)
        layout, values, cause = _sample(source, lines, count)
    except SPOILT as error:
        raise _Unknown(f"it cannot be unpacked ({error})") from None
    for reference, reader in readers.items():
        sample = [line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in lines] if reader.text else values
        if source.options.format or any(unwrapped(reader, value) for value in sample):
            layout = "lines" if reader.text else layout
            source = replace(source, format=reader.name, reader=reference, layout=layout, packed=packed)
            if layout != "lines" or packed or not reader.independent:
                return source
            trial = source.make_reader()
            trial.report = lambda line, cause: None
            trial.take_lines(lines, 1)
            return replace(source, resumable=True, positional=trial.positional)
    if source.options.format in (None, "csv") and not values:
        try:
            table.Table(source)
        except (*SPOILT, *MISSHAPEN, csv.Error) as error:
            cause = cause or str(error)
        else:
            return replace(source, format="csv", layout="table", packed=packed)
    raise _Unknown(f"its format is unknown: {cause or _describe(values)}")


def _first_lines(source: Source, count: int) -> tuple[list[bytes], bool]:
    lines: list[bytes] = []
    size = 0
    with source.open() as file:
        try:
            while len(lines) < count and size < 2 * WHOLE_CHARS and (line := file.readline(WHOLE_CHARS)):
                size += len(line)
                if line.removeprefix(b"\xef\xbb\xbf").strip():
                    lines.append(line)
        except SPOILT:
            if not lines:
                raise
        return lines, not file.seekable()


def _sample(source: Source, lines: list[bytes], count: int) -> tuple[Layout, list[Any], str]:
    """Whether it holds JSON by the line or as one document, its first values, and what is wrong with it as JSON."""
    parsed: list[Any] = []
    for line in lines:
        try:
            parsed.append(decode_json(line) if len(line) < WHOLE_CHARS else None)
        except ValueError:
            parsed.append(None)
    if isinstance(parsed[0], dict) or (isinstance(parsed[0], list) and len(lines) > 1):
        return "lines", [value for value in parsed if value is not None], ""
    values: list[Any] = []
    cause = ""
    if lines[0].removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in b"[{":
        with source.open_text() as file:
            stream = JsonStream(file)
            try:
                for item in islice(stream, count):
                    values.append(item.value)
                    if stream.consumed > 2**20:
                        break
            except (Broken, *SPOILT) as error:
                cause = f"line {error.line} is {error}" if isinstance(error, Broken) else str(error)
        if any(isinstance(value, dict | list) for value in values) or not cause:
            return "document", values, "" if values else "it holds an empty list"
    return "lines", [value for value in parsed if isinstance(value, dict)], cause


def _describe(values: list[Any]) -> str:
    keys = next((list(value) for value in values if isinstance(value, dict) and value), None)
    return f"it is JSON with the keys {', '.join(keys[:8]):.200}" if keys else "it holds no messages"


def _database(source: Source, packed: bool) -> Source:
    if packed:
        raise _Unknown("it is a compressed SQLite database. Unpack it first.")
    tables = checkpoints.sqlite_tables(source)
    if tables >= index_table.TABLES:
        return replace(source, format="index", layout="index")
    if {"checkpoints", "writes"} <= tables:
        return replace(source, format="langgraph", layout="checkpoints")
    raise _Unknown("it is a SQLite database with neither LangGraph's checkpoints nor an agentguard index")


def _named(sources: list[Source]) -> list[Source]:
    """Gives each the shortest end of its path that no other has. Copies of one file share a name."""
    originals: dict[tuple[int, bytes], list[Source]] = defaultdict(list)
    sizes = Counter(source.size for source in sources)
    places = []
    for source in sources:
        if sizes[source.size] > 1 and source.member is None and source.layout in ("lines", "document", "table"):
            with open(source.path, "rb") as file:
                alike = originals[source.size, file.read(512)]
            if not (twin := next((each for each in alike if filecmp.cmp(each.path, source.path, False)), None)):
                alike.append(source)
            source = twin or source
        path = os.fsencode(source.path).decode(errors="replace") + (f"/{source.member}" if source.member else "")
        places.append(tuple(re.split(r"[/\\]", re.sub(r"\.(gz|zst)$", "", path))))
    ends = Counter(place[-depth:] for place in set(places) for depth in range(1, len(place) + 1))
    return [
        replace(source, name="/".join(next((place[-n:] for n in range(1, len(place)) if ends[place[-n:]] == 1), place)))
        if source.layout != "checkpoints"
        else replace(source, name=source.label)
        for source, place in zip(sources, places, strict=True)
    ]
