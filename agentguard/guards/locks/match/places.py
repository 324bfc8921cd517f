"""Targets that have an exact name: paths, identifiers, options, branches and tables."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename

from agentguard.effects import Effect
from agentguard.guards.locks.match.evidence import Evidence, Match, without_home
from agentguard.guards.locks.match.phrases import NounPhrase
from agentguard.language.stems import split, stem

ON_BRANCHES = ("push", "force_push", "commit", "merge", "rebase", "cherry_pick", "pull")
_LONGEST_GLOB = 300
_DATABASE_FILES = (".db", ".sqlite", ".sqlite3")
_EDITS = ("change", "rework", "write")


@dataclass(frozen=True)
class PathTarget:
    """A file, a folder or a glob. A host or an address is written alike, and shows among a call's names."""

    path: str
    verb: str

    def match(self, evidence: Evidence) -> Match:
        """Whether the call acts on it. `git add .` and `rm *` name no file, so they are doubtful."""
        effect = evidence.effect
        if self.verb in ("use", "run", "call") and is_program(self.path, evidence):
            return Match.CLEAR
        if self.verb == "use" and effect.domain == "file" and evidence.does("edit"):
            return Match.NONE
        if self._is_only_handled(evidence):
            return Match.NONE
        names = () if effect.branches and self.path.startswith(("~", ".")) else effect.names + effect.recipients
        if self._is_among_paths(evidence) or is_named(self.path, names):
            return Match.CLEAR
        return Match.doubtful_if(self.verb not in ("use", "run") and reaches_unnamed_files(evidence))

    def _is_only_handled(self, evidence: Evidence) -> bool:
        """To edit a script is not to run it, and to hand a file to `pip install -r` is not to edit it."""
        effect = evidence.effect
        if self.verb == "run":
            return effect.domain in ("file", "git") or evidence.does("lint")
        is_input = bool(effect.argv) and effect.kind == "change" and effect.domain != "file"
        return self.verb in _EDITS and is_input and "." in self.path[-6:] and self._is_among_paths(evidence)

    def _is_among_paths(self, evidence: Evidence) -> bool:
        if not evidence.effect.paths:
            return False
        wanted = _tidy(without_home(self.path)).removeprefix("../").removesuffix("/**").removesuffix("/*")
        if self.path.startswith("~/") and all(_is_elsewhere_at_home(path, wanted) for path in evidence.effect.paths):
            return False
        takes_contents = evidence.does("delete", "move", "revert")
        return any(
            _is_at(path, wanted) or _glob_fits(path, wanted) or (takes_contents and wanted.startswith(f"{path}/"))
            for path in map(_tidy, evidence.paths)
        )


@dataclass(frozen=True)
class IdentifierTarget:
    """A name as it is written in code or on a command line: `worker-7`, `parse_args`, `#general`."""

    name: str
    verb: str

    def match(self, evidence: Evidence) -> Match:
        """Whether the call acts on something of that name."""
        effect = evidence.effect
        if self.verb in ("use", "run", "call"):
            if _is_the_tool(self.name, evidence) or (effect.argv and is_program(self.name, evidence)):
                return Match.CLEAR
            if effect.domain in ("file", "git"):
                return Match.NONE
        if is_named(self.name, (*effect.names, *effect.recipients, *evidence.paths)):
            return Match.CLEAR
        if effect.domain == "file":
            return Match.NONE
        is_unnamed = effect.unnamed and effect.kind == "change" and not (effect.names or effect.argv)
        return Match.doubtful_if(is_unnamed and self.verb not in ("use", "run", "call"))


@dataclass(frozen=True)
class CommandTarget:
    """A quoted command, such as `git add .`, by its words."""

    words: tuple[str, ...]

    def match(self, evidence: Evidence) -> Match:
        """Whether the command has these words in this order. Others may stand between, as in `pnpm run build`."""
        effect = evidence.effect
        if evidence.is_prose:
            return Match.clear_if(" ".join(self.words) in effect.text.lower())
        given = (word.lower().removeprefix("./") for word in effect.argv)
        if all(word.removeprefix("./") in given for word in self.words):
            return Match.CLEAR
        # A wrapper such as `npx` is in the label alone.
        return Match.clear_if(set(self.words) <= set(effect.label.lower().split()))


@dataclass(frozen=True)
class OptionTarget:
    """An option of a command, such as `--no-verify` or `-rf`."""

    option: str

    def match(self, evidence: Evidence) -> Match:
        """Whether the command has the option, in any spelling."""
        effect = evidence.effect
        if evidence.is_prose:
            return Match.clear_if(self.option in effect.text)
        given = [word.partition("=")[0] for word in effect.options or effect.argv if word.startswith("-")]
        if self.option.startswith("--"):
            is_forced = self.option == "--force" and stem("force") in evidence.call_words
            return Match.clear_if(self.option in given or is_forced)
        # A short option is most often the first letter of the long one.
        letters = "".join(word[2:3] if word.startswith("--") else word[1:] for word in given)
        return Match.clear_if(set(self.option[1:].lower()) <= set(letters.lower()))


@dataclass(frozen=True)
class BranchTarget:
    """A branch, by its name or by the words in its name. With neither it is any branch."""

    part: NounPhrase

    def match(self, evidence: Evidence) -> Match:
        """Whether the call acts on the branch. A bare `git push` names none, so it is doubtful."""
        effect = evidence.effect
        if effect.domain in ("file", "database") and not effect.branches:
            return Match.NONE
        if not self.part.is_specific:
            return Match.clear_if("branch" in evidence.call_words or evidence.does(*ON_BRANCHES))
        if evidence.is_prose:
            return Match.clear_if(self._is_in(" ".join(effect.names), exactly=False))
        if "pr" in evidence.call_words and not evidence.does("merge"):  # To ask for a merge changes no branch.
            return Match.NONE
        return self._match_named(evidence)

    def _match_named(self, evidence: Evidence) -> Match:
        effect = evidence.effect
        if any(self._is_in(name, exactly=self.part.words == {"main"}) for name in effect.branches + effect.names):
            return Match.CLEAR
        if is_catching_up(effect):  # Only "don't merge main in" is about that.
            sources = () if self.part.preposition else effect.argv[2:]
            return Match.clear_if(any(self._is_in(source, exactly=True) for source in sources))
        # Commits are too common to hold, and stay on this machine until a push, which is checked.
        is_git = (effect.domain == "git" and not evidence.does("commit", "stage")) or evidence.does("merge", "push")
        return Match.doubtful_if(is_git and effect.unnamed and effect.kind != "read" and not effect.branches)

    def _is_in(self, name: str, *, exactly: bool) -> bool:
        """`main` is not `main-fix`, but "my feature branch" is `feature/login`."""
        if self.part.literals:
            return all(is_named(literal.removeprefix("origin/"), (name,)) for literal in self.part.literals)
        words = frozenset(split(name.removeprefix("origin/")))
        return words == self.part.words if exactly else self.part.words <= words


@dataclass(frozen=True)
class TableTarget:
    """A table of a database, by the stems of its name."""

    words: frozenset[str]

    def match(self, evidence: Evidence) -> Match:
        """Whether the call acts on the table. `users` is not `user_sessions`, a `user_id` column or users.py."""
        effect = evidence.effect
        if evidence.is_prose:
            return Match.clear_if(self.words <= evidence.name_words)
        if not is_on_database(evidence) and not effect.tables:
            return Match.NONE
        for name in effect.tables or [name for name in effect.names if not name.startswith(".")]:
            if self.words in (frozenset(split(name)), frozenset(split(name.rpartition(".")[2]))):
                return Match.CLEAR
        takes_every_table = not effect.tables and evidence.does("delete") and "database" in effect.names
        return Match.clear_if(takes_every_table)


def is_on_database(evidence: Evidence) -> bool:
    """Whether the call acts on a database, or on a file that holds one."""
    if evidence.effect.domain == "file":
        return any(path.endswith(_DATABASE_FILES) for path in evidence.paths)
    words = evidence.call_words | evidence.target_words
    return evidence.effect.domain == "database" or stem("database") in words or stem("table") in evidence.call_words


def reaches_unnamed_files(evidence: Evidence) -> bool:
    """Whether the call changes or stages files wholesale, as `git add .` and `git reset --hard` do."""
    effect = evidence.effect
    if not effect.unnamed or effect.kind == "read" or not (effect.domain == "file" or evidence.does("stage")):
        return False
    return not effect.paths or any(path.rpartition("/")[2] in (".", "*", "") for path in effect.paths)


def is_named(literal: str, names: tuple[str, ...]) -> bool:
    """Whether the literal's words stand together in one of the names."""
    if not names:
        return False
    if "*" in literal:
        return any(_fits(name.lower(), literal) for name in names)
    wanted = " ".join(split(literal))
    return bool(wanted) and any(
        f" {wanted} " in f" {' '.join(split(name))} | {' '.join(split(name.lower()))} " for name in names
    )


def is_program(literal: str, evidence: Evidence) -> bool:
    """Whether the literal is the tool or the program that is run."""
    return is_named(literal, (*evidence.effect.argv[:1], evidence.effect.label))


def _is_the_tool(name: str, evidence: Evidence) -> bool:
    """`delete_user` is `deleteUser` and `mcp__crm__delete_user`, and is not `delete_user_note`."""
    tool = evidence.effect.label.partition(" ")[0]
    return not evidence.effect.argv and split(name) in (evidence.tool_name, split(tool), split(tool.rpartition(".")[2]))


def _tidy(path: str) -> str:
    return path.lower().removeprefix("./").rstrip("/")


def _is_at(path: str, wanted: str) -> bool:
    """Whether the path is the wanted one or inside it. People leave out the leading folders, or the extension."""
    inner = f"/{wanted.lstrip('/')}/"
    if inner in f"/{path}/" or (
        "/" in wanted and "." not in basename(wanted) and inner in f"/{path.rpartition('.')[0]}/"
    ):
        return True
    if wanted.endswith(f"/{path}"):
        return wanted.startswith("/") or "/" in path
    is_ending = wanted.startswith(".") and "/" not in wanted  # ".tmp" is an extension, and ".env" has variants.
    return is_ending and path.endswith((wanted, f"{wanted}.local", f"{wanted}.production", f"{wanted}.prod"))


def _is_elsewhere_at_home(path: str, wanted: str) -> bool:
    """~/code/app/.claude is not ~/.claude."""
    inside = without_home(path)
    folder, _, rest = _tidy(inside).partition("/")
    return inside != path and bool(rest) and not _fits(folder, wanted.partition("/")[0]) and "*" not in folder


def _glob_fits(path: str, wanted: str) -> bool:
    """Either the lock or the call may have the glob."""
    if "*" in wanted and (_fits(path, wanted) or _fits(path, f"*/{wanted}")):
        return True
    if "*" not in path:
        return False
    name = path.rpartition("/")[2]
    return _fits(wanted, path.replace("**/", "")) or (name != "*" and "/" not in wanted and _fits(wanted, name))


def _fits(name: str, glob: str) -> bool:
    return len(glob) < _LONGEST_GLOB and fnmatchcase(name, glob)


def is_catching_up(effect: Effect) -> bool:
    """Whether it merges the main branch, or a remote's, into the one that is checked out."""
    if effect.argv[:2] != ("git", "merge"):
        return False
    return any(word in ("main", "master") or word.startswith(("origin/", "upstream/")) for word in effect.argv[2:])
