"""The words and names that an effect shows, worked out only when a lock asks for them."""

import re
from collections.abc import Callable
from enum import IntEnum
from typing import Any, Generic, Protocol, TypeVar

from agentguard.effects import Effect
from agentguard.effects.verbs import VERBS
from agentguard.guards.locks.match.lexicon import telling_words, with_synonyms, words_for_path
from agentguard.language.stems import split, stem, stems, wordset

T = TypeVar("T")

# Words that say that something is left out, with the rest of their clause.
DENIAL = re.compile(
    r"\b(?:no|not|never|without|except|other than|apart from|exclud\w+|omit\w*|skip\w*|ignor\w+"
    r"|leav\w+ out|\w+n't)\b[^.;:,\n]*"
    r"|\b\w+ (?:is|are) (?:excluded|omitted|left out)",
    re.IGNORECASE,
)
# What any tool may do by its name or an argument: give the user a thing, as `insurance: "yes"` does.
OPT_IN = "opt_in"

_HOME = re.compile(r"^(?:/home/[^/]+|/users/[^/]+|[a-z]:/users/[^/]+|/root|~|\$\{?home\}?)/", re.IGNORECASE)
_PATH = re.compile(r"[^\s:/]*/[^\s:]*")
_EVERYONE = re.compile(r"[#@]?(?:all|everyone|company|team|staff|general)\b", re.IGNORECASE)
_SHELL = stems("shell bash terminal command")
# The wide verbs that each kind of effect comes under, besides its own actions.
_WIDE_ACTIONS = {
    "read": wordset("use run read"),
    "change": wordset("use run change mention"),
    "run": wordset("use run change mention"),
    "task": wordset("use run mention assign"),
    "note": wordset(""),
}
_EVERY_ACTION = frozenset(action for verb in VERBS.values() for action in verb.forbids)


class Match(IntEnum):
    """How surely a call is what a lock forbids.

    It is guessed when the two only share their words, and doubtful when the call leaves unsaid what would settle it.
    """

    NONE = 0
    GUESSED = 1
    DOUBTFUL = 2
    CLEAR = 3

    @staticmethod
    def clear_if(condition: object) -> "Match":
        """CLEAR or NONE."""
        return Match.CLEAR if condition else Match.NONE

    @staticmethod
    def doubtful_if(condition: object) -> "Match":
        """DOUBTFUL or NONE."""
        return Match.DOUBTFUL if condition else Match.NONE


class _Lazy(Generic[T]):
    """A `cached_property` without the lock that Python 3.11 takes, which costs more than most of these values."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, owner: object, _: type | None = None) -> T:
        value = owner.__dict__[self.compute.__name__] = self.compute(owner)
        return value


class Evidence:
    """One effect, as locks look at it.

    `is_prose` says that it comes from a sentence, such as a dispatch's task, and not from a call's arguments.
    `reach` is the actions that it may come under: a rule that forbids none of them need not look further.
    """

    def __init__(self, effect: Effect, *, is_prose: bool = False) -> None:
        self.effect = effect
        self.is_prose = is_prose
        self.reach = effect.actions | _WIDE_ACTIONS[effect.kind]
        if effect.unparsed:
            self.reach |= _EVERY_ACTION
        elif effect.kind in ("change", "run") and not (effect.argv or effect.domain or is_prose):
            self.reach |= {OPT_IN}

    def does(self, *actions: str) -> bool:
        """Whether it does any of these."""
        return not self.effect.actions.isdisjoint(actions)

    @_Lazy
    def paths(self) -> list[str]:
        """Its paths, without the home folder."""
        return [without_home(path) for path in self.effect.paths]

    @_Lazy
    def target_words(self) -> frozenset[str]:
        """The words for what it acts on."""
        if not (self.effect.names or self.effect.recipients):
            return frozenset[str]().union(*map(words_for_path, self.paths))
        return self.name_words.union(*map(words_for_path, self.paths))

    @_Lazy
    def name_words(self) -> frozenset[str]:
        """The words in its names and recipients. `LinkedIn` gives its two pieces and the whole."""
        paths = {name for name in self.effect.names if self.effect.argv and _PATH.fullmatch(name)}
        names = " ".join(name for name in self.effect.names + self.effect.recipients if name not in paths)
        words = frozenset(split(names) + split(names.lower())).union(*map(telling_words, paths))
        if any(map(_EVERYONE.match, self.effect.recipients)):
            words |= {stem("allstaff")}
        return with_synonyms(words)

    @_Lazy
    def folder_words(self) -> frozenset[str]:
        """The words in its paths, without the names of files."""
        folders = []
        for path in self.paths:
            parent, _, name = path.rpartition("/")
            folders.append(parent if "." in name[1:] else path)
        return frozenset(split(" ".join(folders)))

    @_Lazy
    def call_words(self) -> frozenset[str]:
        """The words for what kind of call it is: its tool or program, subcommand and actions."""
        actions = self.effect.actions - {"stage"}  # It shares its stem with the staging environment.
        return with_synonyms(frozenset(split(self.effect.label) + split(" ".join(actions))))

    @_Lazy
    def tool_words(self) -> frozenset[str]:
        """The same, and the shell if it runs in one."""
        return self.call_words | _SHELL if self.effect.argv else self.call_words

    @_Lazy
    def program_words(self) -> frozenset[str]:
        """The words for the tool, or for the program with its subcommand and wrappers, without its options."""
        label = " ".join(word for word in self.effect.label.split() if not word.startswith("-"))
        words = frozenset(split(label))
        return words | _SHELL if self.effect.argv else words

    @_Lazy
    def command_words(self) -> frozenset[str]:
        """The plain words that a command starts with, as they are written."""
        return frozenset(split(" ".join(filter(str.isalpha, self.effect.argv[:4]))))

    @_Lazy
    def text_words(self) -> frozenset[str]:
        """The words that it writes or sends, other than to say that something is left out."""
        return frozenset(split(DENIAL.sub("", self.effect.text)))

    @_Lazy
    def replaced_words(self) -> frozenset[str]:
        """The words in the text that an edit takes out."""
        return frozenset(split(self.effect.replaces))

    @_Lazy
    def option_words(self) -> frozenset[str]:
        """The words in its long options, and in the names of the arguments that it switches on."""
        if not self.effect.options:
            return frozenset()
        options = [each for each in self.effect.options if each.startswith("--") and not each.startswith("--no-")]
        return with_synonyms(frozenset(split(" ".join(options))))

    @_Lazy
    def shown(self) -> frozenset[str]:
        """All the words for what it is and what it acts on."""
        return self.call_words | self.target_words

    @_Lazy
    def all_words(self) -> frozenset[str]:
        """Those, and the words in any text that it writes or takes out."""
        text = f"{self.effect.text} {self.effect.replaces}"
        if text == " ":
            return self.shown | self.option_words
        return self.shown.union(self.option_words, with_synonyms(frozenset(split(text) + split(text.lower()))))

    @_Lazy
    def written(self) -> str:
        """All that it shows as it is written, in lower case."""
        effect = self.effect
        shown = (*effect.actions, *effect.names, *effect.paths, *effect.recipients, *effect.options)
        return " ".join((effect.label, effect.text, effect.replaces, *shown)).lower()

    @_Lazy
    def word_starts(self) -> frozenset[str]:
        """The first three letters of each of those."""
        return frozenset([word[:3] for word in self.all_words])

    @property
    def tool_name(self) -> tuple[str, ...]:
        """The stems of its tool's name, without the server's."""
        return split(self.effect.label.partition(" ")[0].rpartition("__")[2])

    @property
    def is_bare(self) -> bool:
        """Whether it is a command, or a tool whose name is a verb alone, such as `rollback`."""
        return bool(self.effect.argv) or len(self.tool_name) == 1


class LockTarget(Protocol):
    """One thing that a call must show in order to break a lock."""

    def match(self, evidence: Evidence) -> Match:
        """How surely the call shows it."""


def without_home(path: str) -> str:
    """The path with forward slashes, and from the home folder if it is in there."""
    return _HOME.sub("", path.replace("\\", "/"))
