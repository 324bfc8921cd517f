"""Registries as people write them: YAML, JSON or CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from agentguard.errors import InputError, suggest
from agentguard.names.spelling import keys
from agentguard.parsing import parse_json, parse_yaml
from agentguard.storage import read_text

Entries: TypeAlias = dict[str, list[str]]

# A file whose only key is one of these, or its own name, lists names under it. Any other key is a name.
_HEADINGS = ("names", "registry", "entries", "workers", "agents", "hosts", "services", "nodes", "fleet")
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
    if isinstance(data, Mapping) and len(headings := data.keys() - {"aliases", "version"}) == 1:
        inner = data[heading := headings.pop()]
        records = isinstance(inner, list) and any(isinstance(item, Mapping) for item in inner)
        if inner and (heading in (*_HEADINGS, title) or records):
            if "aliases" in data:
                raise InputError(f"{where}: aliases: put them with their name, as in {{name: falcon, aliases: [hawk]}}")
            data = inner
    if data is not None and (isinstance(data, str | bytes) or not isinstance(data, Iterable)):
        raise InputError(f"{where}: a registry is a list of names, or a mapping from each name to its aliases")
    items = [{name: value} for name, value in data.items()] if isinstance(data, Mapping) else data or ()
    return _gather((_entry(item, f"{where}: entry {number}") for number, item in enumerate(items, 1)), where)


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
