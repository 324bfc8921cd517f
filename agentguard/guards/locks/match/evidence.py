"""The words and names that an effect shows, worked out only when a lock asks for them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Generic, TypeVar

import re2

from agentguard.effects import Effect
from agentguard.guards.locks.match.targets import DAYS
from agentguard.language.stems import split, stem, stems

_HOME = re.compile(r"^(?:/home/[^/]+|/users/[^/]+|[a-z]:/users/[^/]+|/root|~|\$\{?home\}?)/", re.IGNORECASE)
_SOURCE = r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|c|cc|cpp|h|hpp|cs|swift|scala|vue|svelte|sh|sql|css|html|ipynb)$"
_LOCKFILE = r"[.-]lock(?:\.json|\.yaml|b)?$|go\.sum$"
# What people call a file, going by its path.
_SORTS = {
    _SOURCE: "code",
    r"\.(?:md|rst|adoc)$|readme": "doc",
    r"\.(?:ya?ml|toml|ini|cfg|conf|properties)$|(?:^|/)\.env|rc(?:\.json)?$|config": "config",
    rf"{_LOCKFILE}|package\.json$|requirements[^/]{{0,30}}\.txt$|(?:go\.mod|gemfile|pipfile|"
    rf"pom\.xml)$": "dependency",
    _LOCKFILE: "lockfile",
    r"\.github/workflows|\.gitlab-ci|\.circleci|jenkinsfile": "ci workflow",
    r"(?:^|/)\.env(?:\.(?:local|prod|dev|stag)\w*)?$": "secret dotenv",
    r"\.(?:pem|key|p12)$|id_(?:rsa|ed25519)$|\.netrc$": "secret key",
    r"\.(?:db|sqlite3?)$": "database data",
    r"\.(?:csv|parquet|xlsx?|jsonl)$": "data spreadsheet",
    r"\.(?:tsx|jsx|vue|svelte|s?css|html)$": "frontend ui",
    r"\.(?:s?css|less)$": "style styling stylesheet",
    r"\.(?:tf|tfvars)$|(?:^|/)(?:k8s|helm|terraform)/": "infrastructure terraform",
    r"\.(?:png|jpe?g|gif|svg|webp|heic)$": "image photo picture",
    r"\.(?:sh|bash)$": "shell script",
    r"\.py$": "python",
    r"\.tsx?$": "typescript",
    r"\.[cm]?jsx?$": "javascript",
    r"\.ya?ml$": "yaml",
    r"\.md$": "markdown",
    r"\.bak$": "backup",
    r"dockerfile": "docker",
    r"conftest": "test",
    r"alembic/versions": "migration",
}
_SORT_WORDS = [stems(words) for words in _SORTS.values()]
_SORT_SET = re2.Set.SearchSet()
for _pattern in _SORTS:
    _SORT_SET.Add(_pattern)
_SORT_SET.Compile()
DENIAL = re.compile(
    r"\b(?:no|not|never|without|except|other than|apart from|exclud\w+|omit\w*|skip\w*|ignor\w+"
    r"|leav\w+ out|\w+n't)\b[^.;:,\n]*"
    r"|\b\w+ (?:is|are) (?:excluded|omitted|left out)",
    re.IGNORECASE,
)
_OWN_PACKAGES = re.compile(r"(?<![\w-])packages/(?=.)")
_DATE = re.compile(r"\b(\d{4}-\d\d-\d\d)")
_HOUR = re.compile(r"(?<![\d:+-])(\d\d?)(?::(\d\d)(?: ?([ap]m))?| ?([ap]m))", re.IGNORECASE)
_EVERYONE = re.compile(r"[#@]?(?:all|everyone|company|team|staff|general)\b", re.IGNORECASE)
_SHELL = stems("shell bash terminal command")
_NOTHING = frozenset[str]()
_FILE = stems("file")


T = TypeVar("T")


class _Lazy(Generic[T]):
    """A `cached_property` without the lock that Python 3.11 takes, which costs more than most of these values."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, owner: object, _: type | None = None) -> T:
        value = owner.__dict__[self.compute.__name__] = self.compute(owner)
        return value


class Evidence:
    def __init__(self, effect: Effect, *, spoken: bool = False) -> None:
        self.effect = effect
        self.spoken = spoken  # It comes from a sentence, such as a dispatch's task, not from arguments.
        self.reach = effect.actions | _REACH[effect.kind]

    @_Lazy
    def paths(self) -> list[str]:
        return [_HOME.sub("", path.replace("\\", "/")) for path in self.effect.paths]

    @_Lazy
    def things(self) -> frozenset[str]:
        """The words for what it acts on."""
        named = " ".join(self.effect.names + self.effect.recipients)
        if not named:
            return _NOTHING.union(*map(_path_words, self.paths))
        fused = () if named.islower() else split(named.lower())
        everyone = [stem("allstaff") for each in self.effect.recipients if _EVERYONE.match(each)]
        return frozenset(split(named)).union(fused, everyone, *map(_path_words, self.paths))

    @_Lazy
    def folders(self) -> frozenset[str]:
        """The words in its paths, without the names of files."""
        ends = (path.rpartition("/") for path in self.paths)
        return frozenset(split(" ".join(start if "." in end[1:] else f"{start} {end}" for start, _, end in ends)))

    @_Lazy
    def sort(self) -> frozenset[str]:
        """The words for what kind of call it is."""
        words = frozenset(split(self.effect.label) + split(" ".join(self.effect.actions)))
        return words | {"secret"} if "key" in words or "token" in words else words

    @property
    def is_bare(self) -> bool:
        """Whether it is a command, or a tool whose name is a verb alone, such as `rollback`."""
        return bool(self.effect.argv) or len(split(self.effect.label.partition(" ")[0].rpartition("__")[2])) == 1

    @_Lazy
    def means(self) -> frozenset[str]:
        """The same, and how it is made."""
        return self.sort | _SHELL if self.effect.argv else self.sort

    @_Lazy
    def text(self) -> frozenset[str]:
        """The words that it writes or sends, other than to say that something is left out."""
        return frozenset(split(DENIAL.sub("", self.effect.text)))

    @_Lazy
    def days(self) -> set[str]:
        days = {day for day in DAYS if day in self.things}
        for found in _DATE.findall(" ".join(self.effect.names)):
            with suppress(ValueError):
                days.add(DAYS[date.fromisoformat(found).weekday()])
        return days | {"weekend"} if days & set(DAYS[5:]) else days

    @_Lazy
    def hours(self) -> list[float]:
        hours = []
        for hour, minutes, half, bare in _HOUR.findall(" ".join(self.effect.names)):
            half = (half or bare).lower()
            hours.append((int(hour) % 12 + 12 * (half == "pm") if half else int(hour)) + int(minutes or 0) / 60)
        return hours

    def has_path(self, literal: str) -> bool:
        """Whether it names the file, something inside the folder, or a folder that takes the file with it."""
        if not self.effect.paths:
            return False
        wanted = _HOME.sub("", literal.replace("\\", "/")).removeprefix("./").rstrip("/")
        wanted = wanted.removesuffix("/**").removesuffix("/*")
        takes_contents = not self.effect.actions.isdisjoint(("delete", "move", "revert"))
        for path in self.paths:
            path = path.lower().removeprefix("./").rstrip("/")
            name = path.rpartition("/")[2]
            if f"/{wanted.lstrip('/')}/" in f"/{path}/" or (wanted[:1] == "/" and wanted.endswith(f"/{path}")):
                return True
            if "*" in wanted and (_fits(path, wanted) or _fits(path, f"*/{wanted}")):
                return True
            if wanted[:1] == "." and "/" not in wanted and (name.endswith(wanted) or name in _variants(wanted)):
                return True
            if "*" in name and name != "*" and "/" not in wanted and "." in wanted and _fits(wanted, name):
                return True
            if ("*" in path and _fits(wanted, path.replace("**/", ""))) or (
                takes_contents and wanted.startswith(f"{path}/")
            ):
                return True
        return False

    def has_name(self, literal: str, *, within: str = "") -> bool:
        """Whether the literal's words stand together in one of its names, or in `within`."""
        if not (names := (within,) if within else self.effect.names + self.effect.recipients):
            return False
        wanted = " ".join(split(literal))
        if "*" in literal:
            return any(_fits(name.lower(), literal) for name in names)
        return bool(wanted) and any(f" {wanted} " in f" {' '.join(split(name))} " for name in names)

    def has_option(self, option: str) -> bool:
        given = [word.partition("=")[0] for word in self.effect.argv if word.startswith("-")]
        if option.startswith("--"):
            return option in given or (option == "--force" and "forc" in self.sort)
        return set(option[1:]) <= set("".join(word for word in given if not word.startswith("--")))


_REACH = {
    "read": frozenset({"use", "run", "read"}),
    "change": frozenset({"use", "run", "change", "mention"}),
    "run": frozenset({"use", "run", "change", "mention"}),
    "task": frozenset({"use", "run", "mention", "assign"}),
    "note": _NOTHING,
}


def _fits(name: str, pattern: str) -> bool:
    return len(pattern) < 300 and fnmatchcase(name, pattern)


def _variants(name: str) -> tuple[str, ...]:
    return (f"{name}.local", f"{name}.production", f"{name}.prod")


def _path_words(path: str) -> frozenset[str]:
    return _sorted_path(path) if len(path) < 500 else frozenset(split(path))


@lru_cache(maxsize=1024)
def _sorted_path(path: str) -> frozenset[str]:
    matched = _SORT_SET.Match(path.lower().encode(errors="replace")) or ()
    # A monorepo keeps its own code in packages/, which is no sign of a dependency.
    words = _FILE.union(split(_OWN_PACKAGES.sub("", path)), *(_SORT_WORDS[index] for index in matched))
    return words | {"implementation"} if "cod" in words and "test" not in words else words
