"""One thing that a call does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from agentguard.effects.verbs import kind_of


@dataclass(slots=True)
class Effect:
    """One thing that a call does, and to what. Comments, messages and search patterns are never among its targets.

    Attributes:
        kind: "read", "change", "run" (what it does is not known), "task" (a dispatch) or "note" (a to-do list).
        actions: The names of the verbs that it does.
        label: Words for what kind of call it is: the tool or program, its subcommand and its options.
        domain: "file", "database" or "git", where that is known.
        paths: As written, joined to any earlier `cd`.
        names: All else that it acts on, such as services and hosts. Its branches and tables are here too.
        recipients: Those to whom it sends something.
        text: What it writes or sends.
        argv: A shell command's words, without wrappers such as sudo.
        amount: The sum of money that it moves.
        unnamed: It reaches things that it does not name, as `git push` and `rm *` do.
        branches: The branches that it acts on.
        tables: The tables that it acts on.
        options: A command's options, as written and in long form, without their values. For any other tool, the
            arguments that are switched on, spelt as long options.
        unparsed: It stands for text that could not be read, which is doubtful, not harmless. `text` has what is in
            doubt: all of it, or the last word of a command that is only cut short.
        replaces: The text that an edit takes out.
    """

    kind: str
    actions: frozenset[str]
    label: str = ""
    domain: str = ""
    paths: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    recipients: tuple[str, ...] = ()
    text: str = ""
    argv: tuple[str, ...] = ()
    amount: float | None = None
    unnamed: bool = False
    branches: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    unparsed: bool = False
    replaces: str = ""


def doing(actions: str | Iterable[str], **details: Any) -> Effect:
    """An effect whose kind follows from its actions, which may be given with spaces between them."""
    named = frozenset(actions.split() if isinstance(actions, str) else actions)
    return Effect(kind_of(named), named, **details)


def on_files(actions: str, paths: Iterable[str], **details: Any) -> Effect:
    """An effect on files."""
    return doing(actions, domain="file", paths=tuple(paths), **details)


def writing(paths: Iterable[str], text: str = "") -> list[Effect]:
    """The effect of sending output to these paths. There is none if they are all devices, such as /dev/null."""
    files = [path for path in paths if path != "-" and not path.startswith("/dev/")]
    return [on_files("write create edit", files, text=text)] if files else []
