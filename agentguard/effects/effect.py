"""One thing that a call does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from agentguard.effects.verbs import kind_of


@dataclass(slots=True)
class Effect:
    # "read", "change", "run" (a program whose effect is unknown), "task" (a dispatch) or "note" (a to-do list).
    kind: str
    actions: frozenset[str]
    label: str = ""  # What kind of call it is: the tool or program, its subcommand and its options.
    domain: str = ""  # "file", "database" or "git", where that is known.
    paths: tuple[str, ...] = ()  # As written, joined to any earlier `cd`.
    names: tuple[str, ...] = ()  # Other things that it acts on: branches, tables, services, hosts.
    recipients: tuple[str, ...] = ()
    text: str = ""  # What it writes or sends.
    argv: tuple[str, ...] = ()  # A shell command's words, without wrappers such as sudo.
    amount: float | None = None
    unnamed: bool = False  # It reaches things that it does not name, as `git push` and `rm *` do.
    branches: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    unparsed: bool = False
    replaces: str = ""  # The text that an edit takes out.


def doing(actions: str | Iterable[str], **details: Any) -> Effect:
    """An effect whose kind follows from its actions."""
    named = frozenset(actions.split() if isinstance(actions, str) else actions)
    return Effect(kind_of(named), named, **details)


def on_files(actions: str, paths: Iterable[str], **details: Any) -> Effect:
    return doing(actions, domain="file", paths=tuple(paths), **details)
