"""Registries as people write them: YAML, JSON or CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from agentguard.errors import InputError, suggest
from agentguard.names.spelling import keys
from agentguard.support.files import read_text
from agentguard.support.parsing import parse_json, parse_yaml

Entries: TypeAlias = dict[str, list[str]]

# Keys that list names, and are not names themselves.
_HEADING = re.compile(
    r"(?i)(?<![a-z])(?:name|entrie|entitie|item|worker|agent|host|service|node|server|machine|target|member)s$"
)
_NAME_COLUMNS = ("name", "names", "canonical", "canonical name", "id", "worker", "agent", "host", "service")


def read_entries(path: Path) -> Entries:
    """Each name with its aliases."""
    text, suffix = read_text(path), path.suffix.lower()
    if suffix in (".csv", ".tsv", ".txt"):
        entries = _gather(_rows(text, path), str(path))
    elif suffix in (".yaml", ".yml", ".json"):
        entries = entries_of((parse_json if suffix == ".json" else parse_yaml)(text, path), str(path), path.stem)
    else:
        raise InputError(f"{path}: a registry is a .yaml, .json or .csv file")
    if not entries:
        raise InputError(f"{path}: the registry has no names")
    return entries


def entries_of(data: Any, where: str, title: str = "") -> Entries:
    """From a list of names or of `{name, aliases}`, or from a mapping of names to aliases."""
    if isinstance(data, Mapping) and isinstance(data.get("format"), int):
        if data["format"] != 1:
            raise InputError(f"{where}: format {data['format']} is not one that this agentguard reads. Upgrade it.")
        data = {key: value for key, value in data.items() if key != "format"}
    groups = _groups(data, where, title) if isinstance(data, Mapping) else [data]
    items = [item for group in groups for item in _items(group, where)]
    return _gather((_entry(item, f"{where}: entry {number}") for number, item in enumerate(items, 1)), where)


def _groups(data: Mapping[Any, Any], where: str, title: str) -> list[Any]:
    """What stands under each heading. A heading taken for a name would turn all the names below it into itself."""
    keyed = {key: value for key, value in data.items() if key not in ("aliases", "version")}
    headings = [
        key
        for key, value in keyed.items()
        if (isinstance(value, list) and any(isinstance(item, Mapping) for item in value))
        or (value and len(keyed) == 1 and key in (title, "registry", "fleet"))
        or (value and (len(keyed) == 1 or isinstance(value, list)) and _HEADING.search(str(key)))
    ]
    if not headings:
        return [data]
    if "aliases" in data:
        raise InputError(f"{where}: aliases: put them with their name, as in {{name: falcon, aliases: [hawk]}}")
    for key in (key for key in keyed if key not in headings):
        raise InputError(
            f"{where}: {headings[0]!r} looks like a heading and {key!r} like a name. "
            "Write one list, of names or of {name: falcon, aliases: [hawk]}"
        )
    return [keyed[key] for key in headings]


def _items(group: Any, where: str) -> Iterable[Any]:
    if group is not None and (isinstance(group, str | bytes) or not isinstance(group, Iterable)):
        raise InputError(f"{where}: a registry is a list of names, or a mapping from each name to its aliases")
    return [{name: value} for name, value in group.items()] if isinstance(group, Mapping) else group or ()


def _entry(item: Any, where: str) -> tuple[str, list[str]]:
    if not isinstance(item, Mapping):
        return _name(item, where), []
    details: Any
    if "name" in item and not isinstance(item["name"], list | Mapping):
        name, details = item["name"], item
    elif len(item) == 1:
        ((name, details),) = item.items()
    else:
        raise InputError(f"{where} has no `name`")
    if isinstance(details, Mapping):
        for key in details:  # Other keys are the user's own, but a misspelt list of aliases would be silently dead.
            if key != "aliases" and re.match(r"(?i)al+[ia]{2}s", str(key)):
                raise InputError(f"{where}: unknown key {key!r}. {suggest(str(key), ['aliases'])}")
        details = details.get("aliases")
        details = [details] if isinstance(details, str) else details
    if not isinstance(details, list | tuple | set | None):
        raise InputError(f"{where}: write the aliases of {name!r} as a list, in square brackets")
    return _name(name, where), [_name(alias, where) for alias in details or ()]


def _name(value: Any, where: str) -> str:
    if type(value) is int or (isinstance(value, str) and keys(value)):
        return str(value).strip()
    raise InputError(f"{where}: {value!r} is not a name. Write it as text, in quotes.")


def _rows(text: str, path: Path) -> Iterator[tuple[str, list[str]]]:
    text = re.sub(r"\Asep=.\n", "\n", text)
    tables = [_table(text, delimiter, path) for delimiter in ",;\t|"]
    for rows in sorted(tables, key=lambda rows: -max((len(cells) for _, cells in rows[:5]), default=0)):
        for start, (_, cells) in enumerate(rows[:10]):
            header = [cell.casefold().replace("_", " ") for cell in cells]
            known = ("name",) if start else _NAME_COLUMNS if len(cells) > 1 else ("name", "names")
            if column := next((name for name in known if name in header), None):
                yield from _under(header, header.index(column), rows[start + 1 :], path)
                return
    for line, cells in (row for rows in tables for row in rows if any(row[1][1:])):
        raise InputError(f"{path}:{line}: with {len(cells)} columns, the file needs a header row, such as name,aliases")
    yield from ((_name(cells[0], f"{path}:{line}"), []) for line, cells in tables[0])


def _table(text: str, delimiter: str, path: Path) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: not valid CSV: {error}") from None
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def _under(
    header: list[str], column: int, rows: list[tuple[int, list[str]]], path: Path
) -> Iterator[tuple[str, list[str]]]:
    alias_columns = [index for index, title in enumerate(header) if title.startswith("alias")]
    for line, cells in rows:
        if [cell.casefold() for cell in cells] == header:
            continue
        if any(cells[len(header) :]) and len(header) - 1 not in alias_columns:
            raise InputError(f"{path}:{line}: this row has {len(cells)} cells, and the header has {len(header)}")
        if "\n" in (name := "".join(cells[column : column + 1])):
            raise InputError(f"{path}:{line}: a name runs over several lines. Is a quote left open?")
        listed = [cell for index, cell in enumerate(cells) if index in alias_columns or index >= len(header)]
        aliases = [alias.strip() for cell in listed for alias in re.split("[;|,\n]", cell)]
        yield _name(name, f"{path}:{line}"), [alias for alias in aliases if alias]


def _gather(pairs: Iterable[tuple[str, list[str]]], where: str) -> Entries:
    entries: Entries = {}
    for name, aliases in pairs:
        entries.setdefault(name, []).extend(aliases)
    owners = {name: name for name in entries}
    for name, aliases in entries.items():
        for alias in aliases:
            if owners.setdefault(alias, name) != name:
                raise InputError(f"{where}: {alias!r} stands for both {owners[alias]!r} and {name!r}")
    return entries
