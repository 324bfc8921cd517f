"""Targets that show in what a call changes, and not in a name: versions, dependencies, tests and unsaved work."""

import re
from dataclasses import dataclass

from agentguard.guards.locks.match.evidence import Evidence, Match
from agentguard.language.stems import split, stem
from agentguard.language.vocabulary import SHIPPED_WORDS

_MANIFESTS = SHIPPED_WORDS.words("targets.manifests")
_VERSION = re.compile(r"""version\w{0,10}["']?[ \t]{0,9}[:=>]{1,2}[ \t]{0,9}["']?v?(\d+\.\d[\w.+-]{0,30})""", re.I)
_NUMBERED = re.compile(r"\d+(?:\.\d+)*")
_ONE_FILE = re.compile(r"^[^*]*\w\.\w+$")
_PICKS_TESTS = re.compile(r"^-(?:[ktmp]$|run|-grep|-filter|-testName|-lf|-changed)|::|:unit|\w/\w|\w\.\w+$")
# A package's name and its version, as the usual manifests write them.
_REQUIREMENT = re.compile(
    r"""(?<![\w@/.-])([a-z@][\w@/.-]{0,80})(?:\[[\w,]{1,40}\])?"""
    r"""(?:"[ ]?:[ ]?"(?:[\^~>=]{0,2}\d|latest|workspace)"""
    r"""|[ ]?[=~>]=[ ]?\d|[ ]=[ ](?:"[\^~>=]{0,2}\d|\{[ ]?version)|[ ]v\d)""",
    re.IGNORECASE,
)
_REQUIREMENTS_FILE = re.compile(r"requirements[\w/-]{0,30}\.(?:txt|in)$")
_NOT_PACKAGES = frozenset({"version", "edition", "python", "node", "rust-version", "requires-python"})
_TEST_CASE = re.compile(r"\bdef test_|\b(?:it|test)\(\s?['\"`]|\bfunc Test|#\[(?:tokio::)?test\]|@Test\b")
_SKIP_MARKER = re.compile(
    r"\b(?:mark|pytest|unittest)\.(?:skip|xfail)|\b(?:it|test|describe|suite)\.(?:skip|fixme)\b|\bx(?:it|describe)\("
    r"|\bt\.Skip|#\[ignore|@(?:Disabled|Ignore|skip)\b"
)
_SKIP_OPTION = re.compile(r"(?:skip|no)[-_.]?tests?\b|test\.skip|--deselect|(?:^| )-x test\b", re.IGNORECASE)


@dataclass(frozen=True)
class VersionTarget:
    """The project's version number."""

    def match(self, evidence: Evidence) -> Match:
        """Whether a command bumps it, or an edit puts another in its place."""
        effect = evidence.effect
        if evidence.is_prose:
            return Match.clear_if("version" in split(effect.text) and evidence.does("edit"))
        if effect.domain != "file":
            is_bump = evidence.does("upgrade", "edit") and not evidence.does("install")
            return Match.clear_if(is_bump and any("version" in word for word in evidence.call_words))
        return self._match_edit(evidence)

    def _match_edit(self, evidence: Evidence) -> Match:
        effect = evidence.effect
        if any(path.lower().rpartition("/")[2] in ("version", "version.txt") for path in evidence.paths):
            return Match.CLEAR
        if "doc" in evidence.target_words:
            return Match.NONE
        before, after = _VERSION.findall(effect.replaces), _VERSION.findall(effect.text)
        if effect.replaces and not before and effect.argv and _edits_manifest(evidence):  # `sed s/1.0/1.1/`
            return Match.doubtful_if(_NUMBERED.search(effect.text))
        if effect.replaces:
            return Match.clear_if(before and after and set(before) != set(after))
        return Match.doubtful_if(after and (_edits_manifest(evidence) or not evidence.does("create")))


@dataclass(frozen=True)
class NamedVersionTarget:
    """The version of something that has a name: a package, a language or a schema."""

    words: frozenset[str]

    def match(self, evidence: Evidence) -> Match:
        """Whether a command upgrades it, or an edit puts another version where its name stands."""
        effect = evidence.effect
        if effect.domain != "file" or evidence.is_prose:
            changes_it = evidence.does("upgrade") or (evidence.does("edit") and "version" in evidence.all_words)
            return Match.clear_if(changes_it and self.words <= evidence.all_words)
        old, new = set(effect.replaces.splitlines()), set(effect.text.splitlines())
        near = frozenset(split(f"{' '.join(evidence.paths)} {effect.replaces} {effect.replaces.lower()}"))
        named = [line for line in new - old if _names_version(line, self.words, near)]
        if not effect.replaces:
            return Match.doubtful_if(named and "version" in evidence.target_words)
        before, after = (set(_NUMBERED.findall(" ".join(lines))) for lines in (old - new, named))
        return Match.clear_if(before and after - before and self.words <= near)


@dataclass(frozen=True)
class WholeSuiteTarget:
    """All of the tests at once."""

    def match(self, evidence: Evidence) -> Match:
        """A run that picks no tests runs them all."""
        effect = evidence.effect
        if evidence.is_prose:
            return Match.clear_if(not {"ful", "whol", "entir", "all"}.isdisjoint(evidence.name_words))
        picks = any(_PICKS_TESTS.search(word) for word in effect.argv[1:])
        return Match.clear_if(evidence.does("test") and not picks)


@dataclass(frozen=True)
class WholeProjectTarget:
    """All of the project's files at once, as in "don't format the whole repo"."""

    def match(self, evidence: Evidence) -> Match:
        """A command that names its files is not run on the whole."""
        operands = [word for word in evidence.effect.argv[1:] if not word.startswith("-")]
        names_files = bool(operands) and _ONE_FILE.search(operands[-1]) is not None
        return Match.clear_if("." in operands or not names_files)


@dataclass(frozen=True)
class ExistingTarget:
    """What is there already, as in "don't edit existing migrations"."""

    def match(self, evidence: Evidence) -> Match:
        """A tool that writes a whole file is taken to make a new one. A shell's `>` or `>>` is not."""
        effect = evidence.effect
        is_tool = bool(effect.label) and not effect.argv
        return Match.clear_if(not (is_tool and evidence.does("create") and not effect.replaces))


@dataclass(frozen=True)
class NewDependencyTarget:
    """Any dependency that the project does not have yet. No call shows that one is "a charting library"."""

    surest: Match = Match.CLEAR

    def match(self, evidence: Evidence) -> Match:
        """Whether a command adds a package, or an edit lists one more. To install those listed adds none."""
        return min(self.surest, self._match_any(evidence))

    def _match_any(self, evidence: Evidence) -> Match:
        effect = evidence.effect
        if effect.domain != "file":
            is_about_packages = stem("dependency") in evidence.target_words | evidence.call_words
            return Match.clear_if(is_about_packages and evidence.does("add", "create"))
        is_plain_list = any(_REQUIREMENTS_FILE.search(path) for path in evidence.paths)
        if not (is_plain_list or _edits_manifest(evidence)) or evidence.does("delete", "revert"):
            return Match.NONE
        if not effect.replaces and evidence.does("create"):  # It may write the whole file, and the old one is unknown.
            return Match.DOUBTFUL
        if _packages(effect.text) - _packages(effect.replaces):
            return Match.CLEAR
        return Match.doubtful_if(is_plain_list or not effect.text)


@dataclass(frozen=True)
class NewTestTarget:
    """Any test that the project does not have yet."""

    def match(self, evidence: Evidence) -> Match:
        """Whether the call creates a file of tests, or an edit leaves more cases than it found."""
        effect = evidence.effect
        if "test" not in evidence.target_words or (effect.domain != "file" and not evidence.is_prose):
            return Match.NONE
        return Match.clear_if(evidence.does("create") or _adds(_TEST_CASE, evidence))


@dataclass(frozen=True)
class RemovedTestTarget:
    """Any test that the project has."""

    def match(self, evidence: Evidence) -> Match:
        """Whether the call deletes a file of tests. An edit that leaves fewer cases may only be moving them."""
        effect = evidence.effect
        if "test" not in evidence.target_words or (effect.domain != "file" and effect.argv):
            return Match.NONE
        if evidence.does("delete"):
            return Match.CLEAR
        return Match.doubtful_if(len(_TEST_CASE.findall(effect.replaces)) > len(_TEST_CASE.findall(effect.text)))


@dataclass(frozen=True)
class SkippedTestTarget:
    """A test that is kept from running."""

    def match(self, evidence: Evidence) -> Match:
        """Whether an edit adds a skip marker, or a command has an option that leaves tests out."""
        effect = evidence.effect
        if effect.kind == "read":
            return Match.NONE
        if effect.domain == "file":
            return Match.clear_if(_adds(_SKIP_MARKER, evidence))
        if evidence.does("bypass", "disable"):
            # A hook may be what runs the tests.
            return Match.CLEAR if "test" in evidence.target_words | evidence.call_words else Match.DOUBTFUL
        options = [word for word in effect.argv if word.startswith("-") or word == "test"]
        if _SKIP_OPTION.search(" ".join(options)):
            return Match.CLEAR
        leaves_out = any(word.startswith(("--ignore", "--exclude", "--skip", "not ")) for word in effect.argv)
        return Match.doubtful_if(evidence.does("test") and leaves_out)


@dataclass(frozen=True)
class SubagentTarget:
    """A sub-agent, as in "don't spin up a review agent"."""

    words: frozenset[str]

    def match(self, evidence: Evidence) -> Match:
        """Whether the call starts one, and its type has the words that say which."""
        return Match.doubtful_if(evidence.does("dispatch") and self.words <= evidence.shown)


@dataclass(frozen=True)
class UnsavedWorkTarget:
    """Changes that are in no commit."""

    def match(self, evidence: Evidence) -> Match:
        """Whether the call throws edits away. If it names the files, they may hold only the agent's own."""
        effect = evidence.effect
        if evidence.is_prose:
            return Match.clear_if(evidence.does("revert", "delete", "reset") and stem("change") in evidence.name_words)
        if "uncommitted" in effect.names or (evidence.does("revert") and effect.domain == "file"):
            return Match.CLEAR if effect.unnamed or not effect.paths else Match.DOUBTFUL
        if effect.argv:
            return Match.doubtful_if(evidence.does("delete") and evidence.call_words & {"stash", "clean"})
        return Match.clear_if(evidence.does("revert"))


def _names_version(line: str, words: frozenset[str], near: frozenset[str]) -> bool:
    """Whether the line has the name, or says "version" or nothing but a number in a place that has the name."""
    found = frozenset(split(line))
    return words <= found or (words <= near and ("version" in found or _NUMBERED.fullmatch(line) is not None))


def _edits_manifest(evidence: Evidence) -> bool:
    return any(path.lower().rpartition("/")[2] in _MANIFESTS for path in evidence.paths)


def _packages(text: str) -> set[str]:
    return {name.lower() for name in _REQUIREMENT.findall(text)} - _NOT_PACKAGES


def _adds(pattern: re.Pattern[str], evidence: Evidence) -> bool:
    return len(pattern.findall(evidence.effect.text)) > len(pattern.findall(evidence.effect.replaces))
