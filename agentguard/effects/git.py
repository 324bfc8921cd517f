"""What git's subcommands do."""

from collections.abc import Callable, Sequence

from agentguard.effects.effect import Effect, doing, on_files
from agentguard.effects.known_commands import known_command
from agentguard.effects.options import Arguments, read_arguments
from agentguard.effects.patches import patch_effects
from agentguard.language.vocabulary import SHIPPED_WORDS

_VALUED = SHIPPED_WORDS.words("valued_options.git")
_READS = SHIPPED_WORDS.words("git.reads")
_LISTING_OPTIONS = SHIPPED_WORDS.words("git.listing_options")
_ON_CURRENT_BRANCH = SHIPPED_WORDS.table("git.on_current_branch")
_MANAGES = frozenset({"branch", "tag", "stash", "remote", "worktree", "config", "submodule"})
_EVERYTHING = frozenset({".", "*", ":/"})
_UNCOMMITTED = ("uncommitted", "changes")


class GitSession:
    """Follows the commands of one call, so that `git switch topic && git push` is known to push `topic`."""

    def __init__(self) -> None:
        self.branch = ""

    def effects(self, words: Sequence[str], stdin: str = "") -> list[Effect]:
        """What git does with these arguments."""
        at = 0
        while at < len(words) and words[at].startswith("-"):
            at += 2 if words[at] in ("-C", "-c", "--git-dir", "--work-tree") else 1
        command = words[at] if at < len(words) else "help"
        given = read_arguments(words[at + 1 :], _VALUED | {"-n"} if command == "log" else _VALUED)
        if _only_reads(command, given):
            effects = [_reading(command, given)]
        else:
            effects = self._changes(command, given, stdin)
            if known := known_command("git", words):
                effects.append(doing(known.actions, names=known.objects))
        for effect in effects:
            effect.label += f" git repo {command}"
            effect.domain = effect.domain or "git"
        return effects

    def _changes(self, command: str, given: Arguments, stdin: str) -> list[Effect]:
        if command == "apply":
            return [on_files("edit apply", []), *patch_effects(stdin)]
        if command == "push":
            return [self._push(given)]
        if command == "commit":
            actions = "commit amend" if given.has("--amend") else "commit"
            return [self._on_branch(actions, "\n".join(given.values("-m", "--message")), given.operands)]
        if command in ("checkout", "switch", "restore"):
            return self._checkout(command, given)
        if command == "reset":
            return self._reset(given)
        if command in _ON_CURRENT_BRANCH:
            rebases = " rebase" if given.has("--rebase") else ""
            return [self._on_branch(_ON_CURRENT_BRANCH[command] + rebases, " ".join(given.operands))]
        if command in ("clone", "fetch", "pull"):
            return [_download(command, given)]
        return [_SUBCOMMANDS.get(command, _other)(command, given)]

    def _on_branch(self, actions: str, text: str, paths: Sequence[str] = ()) -> Effect:
        branches = (self.branch,) if self.branch else ()
        return doing(actions, names=branches, branches=branches, unnamed=not branches, paths=tuple(paths), text=text)

    def _push(self, given: Arguments) -> Effect:
        remote, *refs = given.operands or ["origin"]
        effect = doing("push", label="branch remote github upstream")
        if given.has("-f", "--force", "--force-with-lease", "--mirror") or any(ref[0] == "+" for ref in refs):
            effect.actions |= {"force_push"}
            effect.label += " force"
        if given.has("-d", "--delete") or any(ref[0] == ":" for ref in refs):
            effect.actions |= {"delete", "drop"}
        targets = [self._pushed_to(ref) for ref in refs or ["HEAD"]]
        effect.branches = tuple(filter(None, targets))
        effect.names = (remote, *effect.branches, *(["tag"] if given.has("--tags", "--follow-tags") else []))
        effect.unnamed = given.has("--all", "--mirror") or not all(targets)
        return effect

    def _pushed_to(self, ref: str) -> str:
        """The branch that a refspec changes, or nothing if the call does not show it."""
        branch = ref.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        if branch == "HEAD":
            branch = self.branch
        return "" if "$" in branch else branch

    def _reset(self, given: Arguments) -> list[Effect]:
        moved = self._on_branch("reset", " ".join(given.operands))
        if given.has("--hard"):
            return [moved, *_discarding([])]
        files = given.values("--") or [operand for operand in given.operands if _is_file(operand)]
        return [doing("unstage reset", paths=tuple(files))] if files else [moved]

    def _checkout(self, command: str, given: Arguments) -> list[Effect]:
        creates = given.has("-b", "-B", "-c", "-C", "--create", "--orphan")
        files = given.values("--") or [each for each in given.operands if command == "restore" or _is_file(each)]
        if given.has("--staged") and not given.has("--worktree", "-W"):
            return [doing("unstage", paths=tuple(files))]
        if files and not creates and command != "switch":
            return _discarding(files)
        self.branch = "".join(given.operands[:1]).removeprefix("-")
        branches = (self.branch,) if self.branch else ()
        actions = frozenset({"checkout", "create"} if creates else {"checkout"})
        switching = Effect("run", actions, label="branch", names=branches, branches=branches)
        return [switching, *_discarding([])] if given.has("-f", "--force", "--discard-changes") else [switching]


def _only_reads(command: str, given: Arguments) -> bool:
    if command in _READS:
        return command != "reflog" or given.operands[:1] not in (["expire"], ["delete"])
    if given.has("--dry-run", "--help", "--check") or (command in ("push", "clean", "add", "rm") and given.has("-n")):
        return True
    if command not in _MANAGES:
        return False
    if given.has(*_LISTING_OPTIONS) or given.operands[:1] in (["list"], ["show"], ["status"], ["get-url"], ["get"]):
        return True
    most_operands = 1 if command == "config" else 0
    return command != "stash" and len(given.operands) <= most_operands and not given.has("-m", "--unset")


def _reading(command: str, given: Arguments) -> Effect:
    operands = given.operands
    if command == "grep" and not given.has("-e"):
        operands = operands[1:]
    return doing("read", paths=tuple(operand.rpartition(":")[2] for operand in operands))


def _discarding(files: list[str]) -> list[Effect]:
    """Edits that were never committed are lost, but the files stay. Only the loss of them all counts as deleting."""
    if files and _EVERYTHING.isdisjoint(files):
        return [on_files("revert edit", files, names=_UNCOMMITTED)]
    return [on_files("revert edit", files, unnamed=True), doing("revert delete", names=_UNCOMMITTED)]


def _download(command: str, given: Arguments) -> Effect:
    actions = {"clone": "clone download", "fetch": "download", "pull": "pull"}[command]
    rebases = " rebase" if given.has("--rebase") else ""
    branches = () if command == "clone" else tuple(given.operands[1:])
    return doing(actions + rebases, names=tuple(given.operands), branches=branches)


def _stage(command: str, given: Arguments) -> Effect:
    everything = given.has("-A", "--all", "-u") or not _EVERYTHING.isdisjoint(given.operands)
    return doing("stage", label="file", paths=tuple(given.operands), unnamed=everything)


def _move_or_remove(command: str, given: Arguments) -> Effect:
    if given.has("--cached"):
        return doing("stage")
    return on_files("move" if command == "mv" else "delete drop", given.operands)


def _clean(command: str, given: Arguments) -> Effect:
    names = (*_UNCOMMITTED, "untracked")
    return on_files("delete drop revert", given.operands or ["."], names=names, unnamed=not given.operands)


def _stash(command: str, given: Arguments) -> Effect:
    if given.operands[:1] in (["drop"], ["clear"]):
        return doing("delete drop revert", names=(*given.operands, "stash", *_UNCOMMITTED))
    return doing("create stash", names=tuple(given.operands[:1]))


def _branch(command: str, given: Arguments) -> Effect:
    branches = tuple(given.operands)
    if given.has("-d", "-D", "--delete"):
        return doing("delete drop", names=branches, branches=branches)
    if given.has("-m", "-M", "--move"):
        branches = (*given.values("-m"), *branches)
        return doing("move", names=branches, branches=branches)
    actions = "reset" if given.has("-f", "--force") else "create"
    return doing(actions, names=branches[:1], branches=branches[:1])


def _manage(command: str, given: Arguments) -> Effect:
    """For tags, remotes, worktrees, submodules and settings."""
    if given.has("-d", "--delete") or given.operands[:1] in (["remove"], ["rm"], ["prune"]):
        return doing("delete drop", names=tuple(given.operands))
    actions = {"tag": "create tag", "config": "create edit"}.get(command, "create")
    return doing(actions, names=tuple(given.operands[:1]), text="\n".join(given.values("-m", "--message")))


def _other(command: str, given: Arguments) -> Effect:
    return doing([command], names=tuple(given.operands))


def _is_file(operand: str) -> bool:
    if operand in _EVERYTHING or operand.endswith("/"):
        return True
    return "." in operand and operand.rpartition(".")[2].isalpha() and not operand.endswith(".x")


_SUBCOMMANDS: dict[str, Callable[[str, Arguments], Effect]] = {
    **dict.fromkeys(_MANAGES, _manage),
    "add": _stage,
    "stage": _stage,
    "rm": _move_or_remove,
    "mv": _move_or_remove,
    "clean": _clean,
    "stash": _stash,
    "branch": _branch,
}
