"""Looks a command up in the vocabulary: what it does, its options in long form, and the checks that it skips."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from agentguard.effects.effect import Effect
from agentguard.effects.options import read_arguments
from agentguard.effects.verbs import verb_named
from agentguard.language.vocabulary import SHIPPED_WORDS, Vocabulary, derived

_LONG_OPTIONS = {
    command.strip(): dict(pair.split("=") for pair in pairs.split())
    for commands, pairs in SHIPPED_WORDS.table("long_options").items()
    for command in commands.split(",")
}
_HAS_LONG_OPTIONS = frozenset(command.split()[0] for command in _LONG_OPTIONS)
_TEXT_OPTIONS = SHIPPED_WORDS.words("valued_options.text")
_RUNS_HOOKS = frozenset({"commit", "push", "merge", "rebase", "pull"})
_FIRST_WORDS = 40  # A subcommand is among these.


class KnownCommand(NamedTuple):
    """One entry of the vocabulary's `commands`. Each of its words and options is a list of spellings."""

    words: list[list[str]]
    options: list[list[str]]
    actions: frozenset[str]
    objects: tuple[str, ...]


def known_command(program: str, arguments: Sequence[str]) -> KnownCommand | None:
    """The entry with the most words and options that the command has all of."""
    for entry in _entries_by_program().get(program, ()):
        if not _starts_with(arguments, entry.words):
            continue
        options = {*options_of(program, arguments), *arguments}
        if not any(map(options.isdisjoint, entry.options)):
            return entry
    return None


def is_known_program(program: str) -> bool:
    """Whether the vocabulary has any entry for it."""
    return program in _entries_by_program()


def options_of(program: str, arguments: Sequence[str]) -> tuple[str, ...]:
    """A command's options as they are written, and then their long forms."""
    written = read_arguments(arguments, _TEXT_OPTIONS).options
    if not written or program not in _HAS_LONG_OPTIONS:
        return tuple(written)
    subcommands = (f"{program} {word}" for word in arguments[:_FIRST_WORDS])
    long = _LONG_OPTIONS.get(next(filter(_LONG_OPTIONS.__contains__, subcommands), program), {})
    return (*written, *(long[option] for option in written if option in long))


def mark_skipped_checks(effect: Effect, variables: Mapping[str, str]) -> None:
    """Adds the action `bypass` if an option or a setting switches off hooks or tests, and names which."""
    lines = "\n".join([setting for setting in _settings(effect, variables) if "\n" not in setting])
    skipped: tuple[str, ...] = ()
    if _SKIPS["hooks"].search(lines) and not _RUNS_HOOKS.isdisjoint(effect.actions):
        skipped += ("hook", "check", "pre-commit")
    if _SKIPS["tests"].search(lines):
        skipped += ("test", "check")
    if skipped:
        effect.actions |= {"bypass"}
        effect.names += skipped
        effect.label += f" {skipped[0]} check"


def _settings(effect: Effect, variables: Mapping[str, str]) -> list[str]:
    """A command's operands, options and variables, with `=` before each value."""
    given = read_arguments(effect.argv[1:], _TEXT_OPTIONS)
    settings = given.operands[:_FIRST_WORDS]
    for option in effect.options:
        settings += [f"{option}={value}" for value in given.values(option)] or [option]
    if "--exclude-task" in effect.options:
        settings += [f"--exclude-task={task}" for task in given.operands[1:]]
    return settings + [f"{name}={variables[name]}" for name in _SKIP_VARIABLES if name in variables]


def _any_line(globs: str) -> re.Pattern[str]:
    choices = "|".join(re.escape(glob).replace(r"\*", ".*") for glob in globs.split())
    return re.compile(f"^(?:{choices})$", re.MULTILINE | re.IGNORECASE)


_SKIPS = {checks: _any_line(globs) for checks, globs in SHIPPED_WORDS.table("skipping").items()}
_SKIP_VARIABLES = re.findall(r"\b([A-Z_]{4,})=", " ".join(SHIPPED_WORDS.table("skipping").values()))


@derived
def _entries_by_program(vocabulary: Vocabulary) -> dict[str, list[KnownCommand]]:
    """The most exact entries come first, and of two that are as exact, the later one, which may be a user's."""
    entries = defaultdict(list)
    for command, meaning in reversed(vocabulary.table("commands").items()):
        programs, *terms = [term.split("|") for term in command.split()]
        entry = KnownCommand(
            words=[[word.lower() for word in term] for term in terms if not term[0].startswith("-")],
            options=[term for term in terms if term[0].startswith("-")],
            actions=frozenset().union(*(verb_named(verb).does for verb in meaning.get("does", "run").split())),
            objects=tuple(meaning.get("to", "").split()),
        )
        for program in programs:
            entries[program.rpartition("/")[2].lower()].append(entry)
    for listed in entries.values():
        listed.sort(key=lambda entry: -len(entry.words) - len(entry.options))
    return dict(entries)


def _starts_with(arguments: Sequence[str], terms: list[list[str]]) -> bool:
    """Options may come between the words, and so may a word that follows an option, which may be its value."""
    matched = 0
    previous = ""
    for word in arguments[:_FIRST_WORDS]:
        if matched == len(terms):
            break
        if not word.startswith("-"):
            if any(fnmatchcase(word.lower(), spelling) for spelling in terms[matched]):
                matched += 1
            elif not previous.startswith("-") or "=" in previous:
                return False
        previous = word
    return matched == len(terms)
