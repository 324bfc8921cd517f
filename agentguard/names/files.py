"""Reads registries as people write them: YAML, JSON or CSV."""

import io
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from agentguard.errors import InputError, suggest
from agentguard.names.spelling import keys
from agentguard.support import tables
from agentguard.support.files import read_text
from agentguard.support.parsing import parse_json, parse_yaml
from agentguard.support.versions import check_format

# Each name with its aliases.
Entries: TypeAlias = dict[str, list[str]]
_NameAndAliases: TypeAlias = tuple[str, list[str]]

# Keys that list names, and are not names themselves.
_HEADING = re.compile(
    r"(?i)(?<![a-z])(?:name|entrie|entitie|item|worker|agent|host|service|node|server|machine|target|member)s$"
)
_LIKE_ALIASES = re.compile(r"(?i)al+[ia]{2}s")
_NAME_COLUMNS = ("name", "names", "canonical", "canonical name", "id", "worker", "agent", "host", "service")
# The title of a file's only column: "Worker", "hostname", "agent_id" or "Canonical names", but not "worker-1".
_KINDS_OF_NAME = "worker|agent|host|service|node|server|machine|target|member|user|entity|entities|entry|entries|item"
_TITLE = re.compile(rf"(?:{_KINDS_OF_NAME})s?(?: ?(?:name|id)s?)?|(?:\w+ )?(?:name|id)s?")
_HEADER_SEARCH_ROWS = 10


def read_entries(path: Path) -> Entries:
    """Reads a registry file, and returns each name with its aliases.

    Raises:
        InputError: If the file cannot be read, has no names, or gives one alias to two names.
    """
    text, suffix = read_text(path), path.suffix.lower()
    if suffix in (".csv", ".tsv", ".txt"):
        entries = _merged(_csv_entries(io.StringIO(text).readlines(), path), str(path))
    elif suffix in (".yaml", ".yml"):
        entries = entries_of(parse_yaml(text, path), str(path), path.stem)
    elif suffix == ".json":
        entries = entries_of(parse_json(text, path), str(path), path.stem)
    else:
        raise InputError(f"{path}: a registry is a .yaml, .json or .csv file")
    if not entries:
        raise InputError(f"{path}: the registry has no names")
    return entries


def entries_of(data: Any, where: str, title: str = "") -> Entries:
    """Reads a registry that has been parsed already, and returns each name with its aliases.

    Args:
        data: A list of names or of `{name, aliases}`, or a mapping from names to aliases, perhaps under headings.
        where: Where it came from, for errors.
        title: One more key that counts as a heading, such as the file's own name.

    Raises:
        InputError: If it has another shape, or gives one alias to two names.
    """
    if isinstance(data, Mapping) and isinstance(data.get("format"), int):
        check_format(data["format"], where)
        data = {key: value for key, value in data.items() if key != "format"}
    groups = _under_headings(data, where, title) if isinstance(data, Mapping) else [data]
    items = [item for group in groups for item in _items(group, where)]
    return _merged((_entry(item, f"{where}: entry {number}") for number, item in enumerate(items, 1)), where)


def _under_headings(data: Mapping[Any, Any], where: str, title: str) -> list[Any]:
    """What stands under each heading, or the mapping itself if its keys are names.

    A mixture is refused: a heading that was taken for a name would make all the names below it its aliases.
    """
    candidates = [key for key in data if key not in ("aliases", "version")]
    headings = [key for key in candidates if _is_heading(key, data[key], title, alone=len(candidates) == 1)]
    if not headings:
        return [data]
    if "aliases" in data:
        raise InputError(f"{where}: aliases: put them with their name, as in {{name: falcon, aliases: [hawk]}}")
    if names := [key for key in candidates if key not in headings]:
        raise InputError(
            f"{where}: {headings[0]!r} looks like a heading and {names[0]!r} like a name. "
            "Write one list, of names or of {name: falcon, aliases: [hawk]}"
        )
    return [data[key] for key in headings]


def _is_heading(key: Any, value: Any, title: str, *, alone: bool) -> bool:
    if not value:
        return False
    if isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        return True
    if alone and key in (title, "registry", "fleet"):
        return True
    return (alone or isinstance(value, list)) and bool(_HEADING.search(str(key)))


def _items(group: Any, where: str) -> Iterable[Any]:
    if group is None:
        return ()
    if isinstance(group, Mapping):
        return [{name: value} for name, value in group.items()]
    if isinstance(group, str | bytes) or not isinstance(group, Iterable):
        raise InputError(f"{where}: a registry is a list of names, or a mapping from each name to its aliases")
    return group


def _entry(item: Any, where: str) -> _NameAndAliases:
    """From `falcon`, `{name: falcon, aliases: [hawk]}`, `{falcon: [hawk]}` or `{falcon: {aliases: [hawk]}}`."""
    if not isinstance(item, Mapping):
        return _checked_name(item, where), []
    details: Any
    if "name" in item and not isinstance(item["name"], list | Mapping):
        name, details = item["name"], item
    elif len(item) == 1:
        ((name, details),) = item.items()
    else:
        raise InputError(f"{where} has no `name`")
    aliases = _aliases_in(details, where) if isinstance(details, Mapping) else details
    if not isinstance(aliases, list | tuple | set | None):
        raise InputError(f"{where}: write the aliases of {name!r} as a list, in square brackets")
    return _checked_name(name, where), [_checked_name(alias, where) for alias in aliases or ()]


def _aliases_in(details: Mapping[Any, Any], where: str) -> Any:
    for key in details:  # Other keys are the user's own, but a misspelt `aliases` would be ignored in silence.
        if key != "aliases" and _LIKE_ALIASES.match(str(key)):
            raise InputError(f"{where}: unknown key {key!r}. {suggest(str(key), ['aliases'])}")
    aliases = details.get("aliases")
    return [aliases] if isinstance(aliases, str) else aliases


def _checked_name(value: Any, where: str) -> str:
    if type(value) is int or (isinstance(value, str) and keys(value)):
        return str(value).strip()
    raise InputError(f"{where}: {value!r} is not a name. Write it as text, in quotes.")


def _csv_entries(lines: list[str], path: Path) -> list[_NameAndAliases]:
    """From a table with a header, or from a plain list with one name a line."""

    def refuse(error: tables.QuotingError) -> None:
        raise InputError(f"{path}:{error.last_line}: not valid CSV: {error.cause}")

    # A header may be the one word "name", which shows no delimiter. So the one that gives most cells is tried first.
    rows_by_delimiter = {
        delimiter: _without_comments(tables.read_rows(lines, delimiter, refuse, strict=False))
        for delimiter in tables.DELIMITERS
    }
    for delimiter, rows in sorted(rows_by_delimiter.items(), key=lambda pair: -_width(pair[1])):
        if header := _find_header(lines, rows, delimiter):
            column = _name_column(header.cells, is_first_row=header.line == rows[0].line)
            assert column is not None  # That is how the header was recognised.
            below = _without_comments(tables.rows_below(header, lines, refuse, strict=False))
            return [_row_entry(row.cells, header.cells, column, f"{path}:{row.line}") for row in below]
    for line, cells in chain.from_iterable(rows_by_delimiter.values()):
        if any(cells[1:]):
            raise InputError(
                f"{path}:{line}: with {len(cells)} columns, the file needs a header row, such as name,aliases"
            )
    rows = rows_by_delimiter[","]
    if rows and _is_title(rows[0].cells[0], path):
        rows = rows[1:]
    return [(_checked_name(cells[0], f"{path}:{line}"), []) for line, cells in rows]


def _is_title(cell: str, path: Path) -> bool:
    """Whether the first line of a one-column file says what the names are, as "worker" does, or "boat" in boats.csv."""
    title = cell.casefold().replace("_", " ").removesuffix(":")
    file_name = path.stem.casefold().replace("_", " ")
    # A final s is likely a plural's after a consonant or an e, and part of a name in "atlas" or "argus".
    names_the_file = file_name in (title, f"{title}s") and re.search("[^aiosu]s$", file_name)
    return bool(_TITLE.fullmatch(title) or names_the_file)


def _without_comments(rows: Iterable[tables.TableRow]) -> list[tables.TableRow]:
    """The rows that do not start with #, with the space around their cells removed."""
    stripped = (tables.TableRow(line, [cell.strip() for cell in cells]) for line, cells in rows)
    return [row for row in stripped if not row.cells[0].startswith("#")]


def _width(rows: list[tables.TableRow]) -> int:
    return max((len(row.cells) for row in rows[:5]), default=0)


def _find_header(lines: list[str], rows: list[tables.TableRow], delimiter: str) -> tables.TableHeader | None:
    starts = [row.line for row in rows[:_HEADER_SEARCH_ROWS]]

    def is_header(row: tables.TableRow) -> bool:
        return row.line in starts and _name_column(row.cells, is_first_row=row.line == starts[0]) is not None

    return tables.find_header(lines[: max(starts, default=0) + tables.HEADER_SEARCH_LINES], is_header, delimiter)


def _name_column(cells: list[str], *, is_first_row: bool) -> int | None:
    """The column of names, if these cells are a header. Lower down or alone, a word such as "host" may be a name."""
    known: tuple[str, ...] = ("name",)
    if is_first_row:
        known = _NAME_COLUMNS if len(cells) > 1 else ("name", "names")
    titles = [cell.strip().casefold().replace("_", " ") for cell in cells]
    return next((titles.index(name) for name in known if name in titles), None)


def _row_entry(cells: list[str], header: list[str], name_column: int, where: str) -> _NameAndAliases:
    alias_columns = [index for index, title in enumerate(header) if title.strip().casefold().startswith("alias")]
    # Aliases in the last column may spill over into more cells.
    if any(cells[len(header) :]) and len(header) - 1 not in alias_columns:
        raise InputError(f"{where}: this row has {len(cells)} cells, and the header has {len(header)}")
    name = cells[name_column] if name_column < len(cells) else ""
    if "\n" in name:
        raise InputError(f"{where}: a name runs over several lines. Is a quote left open?")
    alias_cells = [cell for index, cell in enumerate(cells) if index in alias_columns or index >= len(header)]
    aliases = [alias.strip() for cell in alias_cells for alias in re.split("[;|,\n]", cell)]
    return _checked_name(name, where), list(filter(None, aliases))


def _merged(pairs: Iterable[_NameAndAliases], where: str) -> Entries:
    """Joins the entries of a name that is listed twice, and refuses an alias that could mean two names."""
    entries: Entries = {}
    for name, aliases in pairs:
        entries.setdefault(name, []).extend(aliases)
    meanings = {name: name for name in entries}
    for name, aliases in entries.items():
        for alias in aliases:
            if meanings.setdefault(alias, name) != name:
                raise InputError(f"{where}: {alias!r} stands for both {meanings[alias]!r} and {name!r}")
    return entries
