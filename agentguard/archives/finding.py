"""Finds the archives under some paths, and gives each a short name."""

import filecmp
import os
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from agentguard.archives.base import Damage
from agentguard.archives.detection import EMPTY_FILE, ReaderClasses, detect_format, format_names, load_readers
from agentguard.archives.formats import checkpoints
from agentguard.archives.formats.claude_sessions import with_sessions
from agentguard.archives.formats.spreadsheet import check_columns
from agentguard.archives.sources import ReadOptions, Source
from agentguard.errors import InputError
from agentguard.support.text import UNICODE_ENCODINGS

# Never opened when found in a folder or ZIP: hidden files, media, and the copies that tools keep of real sessions.
_NOT_ARCHIVES = re.compile(
    r"(^|/)(\.git|__MACOSX|__pycache__)/|(^|/)\.[^/]*$|\.(trajectory|checkpoint\.[^/]*)\.jsonl|\.bak\b[^/]*$"
    r"|-(wal|shm|journal)$|\.(png|jpe?g|gif|webp|wav|mp[34]|pdf|html|lock)$"
)
# Expected in an export or a folder of sessions, so not worth a warning.
_COMPANIONS = re.compile(
    r"[/\\](users?|projects|memories|message_feedback|model_comparisons|shared_conversations|sessions(-index)?)\.json$"
    r"|[/\\](export_manifest|user_settings|logs)\.json$|\.(dat|md|ya?ml|py|meta\.json)$"
)
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_SPREADSHEET_MEMBERS = ("xl/workbook.xml", "content.xml")  # Excel's and OpenDocument's files are ZIPs.


class Found(NamedTuple):
    """What `find` found.

    Attributes:
        sources: The archives, each once.
        ignored: The files in a folder or ZIP that are in no known format, with the reason.
    """

    sources: list[Source]
    ignored: list[Damage]


def find(paths: Iterable[str | os.PathLike[str]], options: ReadOptions | None = None) -> Found:
    """Finds every archive under some paths, and tells its format from its contents.

    If an archive's code page had to be guessed, a warning goes to the `agentguard` logger.

    Args:
        paths: Files, folders, ZIP files and database URLs.
        options: What cannot be found out from the files, such as a CSV file's column names.

    Returns:
        The archives in a fixed order, and the files that were passed over.

    Raises:
        InputError: If a path does not exist or holds no archive.
    """
    options = options or ReadOptions()
    readers = load_readers(options)
    check_columns(options.columns)
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    sources: dict[tuple[str, str | None], Source] = {}
    ignored: list[Damage] = []
    for given in map(str, paths):
        if checkpoints.is_url(given):
            label = checkpoints.without_password(given)
            sources[given, None] = Source(label, given, format="langgraph", layout="checkpoints")
            continue
        found = _find_under(given, options, readers)
        ignored += [each for each in found.ignored if each.cause != EMPTY_FILE and not _COMPANIONS.search(each.file)]
        for source in found.sources:
            sources.setdefault((os.path.realpath(source.path), source.member), source)
    for source in sources.values():
        if source.encoding not in UNICODE_ENCODINGS:
            source.warn_of_code_page()
    return Found(with_sessions(_with_names(list(sources.values()))), ignored)


def _find_under(given: str, options: ReadOptions, readers: ReaderClasses) -> Found:
    found = Found([], [])
    for file in files(given, options):
        detected = detect_format(file, readers) if isinstance(file, Source) else file
        if isinstance(detected, Source):
            found.sources.append(detected)
        else:
            found.ignored.append(detected)
    if not found.sources:
        raise InputError(_why_no_archive(given, found.ignored, readers))
    return found


def _why_no_archive(given: str, ignored: list[Damage], readers: ReaderClasses) -> str:
    if not ignored:
        return f"{given}: there is no archive in it"
    first = ignored[0]
    text = f"{first.file}: {first.cause}"
    if first.file != given:
        text = f"{given}: none of its {len(ignored)} files is an archive. For one, {text}"
    if first.cause == EMPTY_FILE:
        return text
    names = ", ".join(format_names(readers))
    return f"{text}\nThe formats are {names}. For another, write a reader and pass it with --reader."


def files(given: str, options: ReadOptions) -> Iterator[Source | Damage]:
    """Each file or ZIP member under a path, with no format found yet. One that cannot be opened comes as `Damage`.

    Raises:
        InputError: If the path does not exist, or is a pipe or a device.
    """
    root = os.path.expanduser(given)
    if not os.path.exists(root):
        raise InputError(f"{given}: no such file or folder")
    if os.path.isdir(root):
        yield from _files_in_folder(root, options)
    elif os.path.isfile(root):
        yield from _file_or_members(root, options)
    else:
        raise InputError(f"{given}: a pipe or device cannot be read twice. Save it to a file first.")


def _files_in_folder(root: str, options: ReadOptions) -> Iterator[Source | Damage]:
    errors: list[OSError] = []
    visited = set()  # Symbolic links may form a loop.
    for folder, folders, names in os.walk(root, onerror=errors.append, followlinks=True):
        visited.add(os.path.realpath(folder))
        folders[:] = sorted(name for name in folders if os.path.realpath(os.path.join(folder, name)) not in visited)
        for name in sorted(names):
            path = os.path.join(folder, name)
            if os.path.isfile(path) and not _NOT_ARCHIVES.search(path[len(root) :].replace(os.sep, "/")):
                yield from _file_or_members(path, options)
    for error in errors:
        yield Damage(error.filename, 0, str(error.strerror))


def _file_or_members(path: str, options: ReadOptions) -> list[Source | Damage]:
    label = _printable(path)
    try:
        source = Source(label, os.path.abspath(path), size=os.path.getsize(path), options=options)
        with open(path, "rb") as file:
            if file.read(4) not in _ZIP_SIGNATURES:
                return [source]
            members = sorted(zipfile.ZipFile(file).infolist(), key=lambda member: member.filename)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        return [Damage(label, 0, f"this ZIP is damaged or incomplete ({error})")]
    except OSError as error:
        return [Damage(label, 0, str(error.strerror))]
    if any(member.filename in _SPREADSHEET_MEMBERS for member in members):
        return [Damage(label, 0, "this is a spreadsheet. Save its sheet as CSV.")]
    return [
        replace(
            source, label=f"{label}/{each.filename}", member=each.filename, size=min(each.compress_size, source.size)
        )
        for each in members
        if not each.filename.endswith("/") and not _NOT_ARCHIVES.search(each.filename)
    ]


def _printable(path: str) -> str:
    """A file's name need not be valid Unicode."""
    return os.fsencode(path).decode(errors="replace")


def _with_names(sources: list[Source]) -> list[Source]:
    """Names each by the shortest ending of its path that no other has. Copies of one file share a name."""
    paths = [_path_parts(original) for original in _originals(sources)]
    endings = Counter(parts[-length:] for parts in set(paths) for length in range(1, len(parts) + 1))
    named = []
    for source, parts in zip(sources, paths, strict=True):
        unique = (parts[-length:] for length in range(1, len(parts)) if endings[parts[-length:]] == 1)
        name = source.label if source.layout == "checkpoints" else "/".join(next(unique, parts))
        named.append(replace(source, name=name))
    return named


def _originals(sources: list[Source]) -> Iterator[Source]:
    """For each source, the first one that has the same bytes, which is usually itself."""
    sizes = Counter(source.size for source in sources)
    by_size_and_start: dict[tuple[int, bytes], list[Source]] = defaultdict(list)
    for source in sources:
        if sizes[source.size] == 1 or source.member is not None or source.layout in ("checkpoints", "index"):
            yield source
            continue
        with open(source.path, "rb") as file:
            alike = by_size_and_start[source.size, file.read(512)]
        original = next((each for each in alike if filecmp.cmp(each.path, source.path, shallow=False)), source)
        if original is source:
            alike.append(source)
        yield original


def _path_parts(source: Source) -> tuple[str, ...]:
    """A compressed file keeps the name that it had before."""
    path = _printable(source.path)
    if source.member:
        path += f"/{source.member}"
    return tuple(re.split(r"[/\\]", re.sub(r"\.(gz|zst)$", "", path)))
