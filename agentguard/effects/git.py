"""What git's subcommands do."""

from collections.abc import Iterator, Sequence

from agentguard.effects.effect import Effect, doing, on_files
from agentguard.effects.options import Arguments, read_arguments
from agentguard.language.stems import wordset

_VALUED = wordset("-m --message -F --file -o --push-option --author --date -X --strategy -n --format --grep -S")
_READS = wordset(
    "status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list describe shortlog reflog cat-file "
    "merge-base check-ignore for-each-ref show-ref name-rev whatchanged help version fsck count-objects"
)
_LISTS = wordset("branch tag stash remote worktree config submodule")
_ACTIONS = {
    "merge": "merge",
    "rebase": "rebase",
    "pull": "pull",
    "revert": "revert commit",
    "cherry-pick": "commit cherry_pick",
    "am": "commit",
    "reset": "reset",
    "filter-branch": "rebase",
    "filter-repo": "rebase",
    "clone": "clone download",
    "fetch": "download",
}
_LONG = {"commit -n": "--no-verify", "push -f": "--force", "push -d": "--delete", "add -A": "--all"}
_EVERYTHING = (".", "*", ":/")


class Git:
    """Follows the commands of one call, so that `git switch topic && git push` is known to push `topic`."""

    def __init__(self) -> None:
        self.branch = ""

    def effects(self, words: Sequence[str]) -> Iterator[Effect]:
        at = 0
        while at < len(words) and words[at].startswith("-"):
            at += 2 if words[at] in ("-C", "-c", "--git-dir", "--work-tree") else 1
        command = words[at] if at < len(words) else "help"
        given = read_arguments(words[at + 1 :], _VALUED - {"-n"} if command != "log" else _VALUED)
        dry = given.has("--dry-run", "--help") or (command in ("push", "clean", "add", "rm") and given.has("-n"))
        if command in _READS or dry or (command in _LISTS and _only_lists(command, given)):
            paths = tuple(operand.rpartition(":")[2] for operand in given.operands)
            effects = [doing("read", paths=paths)]
        else:
            effects = list(self._changes(command, given))
        for effect in effects:
            effect.label += f" git repo {command}"
            effect.domain = effect.domain or "git"
            effect.options = tuple(_LONG.get(f"{command} {each}", each) for each in given.options)
            yield effect

    def _changes(self, command: str, given: Arguments) -> Iterator[Effect]:
        operands = given.operands
        if command == "push":
            yield self._push(given)
        elif command in ("add", "stage"):
            everything = given.has("-A", "--all", "-u") or any(operand in _EVERYTHING for operand in operands)
            yield doing("stage", label="file", paths=tuple(operands), unnamed=everything)
        elif command == "commit":
            skips = "hook check" if given.has("--no-verify", "-n") else ""
            actions = f"commit {'amend' * given.has('--amend')} {'bypass' * bool(skips)}"
            message = "\n".join(given.values("-m", "--message"))
            yield self._on_branch(actions, paths=tuple(operands), text=message, label=skips)
        elif command in ("checkout", "switch", "restore"):
            yield from self._checkout(command, given)
        elif command in ("rm", "mv"):
            actions = "move" if command == "mv" else "delete drop"
            yield doing("stage") if given.has("--cached") else on_files(actions, operands)
        elif command == "clean":
            yield on_files("delete drop", operands or ["."], unnamed=not operands)
        elif command == "apply":
            yield on_files("edit apply", [])
        elif command in _LISTS:
            removes = given.has("-d", "-D", "--delete") or bool({"drop", "clear", "remove", "rm"} & set(operands[:1]))
            own = command if command in ("tag", "stash") else "edit" if command == "config" else ""
            actions = "delete drop" if removes else "move" if command == "branch" and given.has("-M", "-m") else ""
            names = tuple(operands if removes else operands[:1])
            yield doing(actions or f"create {own}", names=names, branches=names if command == "branch" else ())
        elif command in _ACTIONS:
            effect = self._on_branch(_ACTIONS[command] + " rebase" * given.has("--rebase"), text=" ".join(operands))
            if command in ("clone", "fetch", "pull"):
                effect.names, effect.unnamed = tuple(operands), False
            yield effect
            if given.has("--hard"):
                yield on_files("revert edit", [], unnamed=True)
        else:
            yield doing([command], names=tuple(operands))

    def _on_branch(self, actions: str, *, paths: tuple[str, ...] = (), text: str = "", label: str = "") -> Effect:
        names = (self.branch,) if self.branch else ()
        return doing(actions, names=names, branches=names, unnamed=not names, paths=paths, text=text, label=label)

    def _push(self, given: Arguments) -> Effect:
        remote, *refs = given.operands or ["origin"]
        forced = given.has("-f", "--force", "--force-with-lease", "--mirror") or any(ref[0] == "+" for ref in refs)
        removes = given.has("-d", "--delete") or any(ref[0] == ":" for ref in refs)
        branches = [ref.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for ref in refs or ["HEAD"]]
        branches = [self.branch if branch == "HEAD" else branch for branch in branches]
        return doing(
            "push" + " force_push" * forced + " delete drop" * removes + " bypass" * given.has("--no-verify"),
            label="branch remote github upstream" + " force" * forced + " hook check" * given.has("--no-verify"),
            names=(remote, *branches),
            branches=tuple(filter(None, branches)),
            unnamed=given.has("--all", "--mirror") or not all(branch and "$" not in branch for branch in branches),
        )

    def _checkout(self, command: str, given: Arguments) -> Iterator[Effect]:
        operands = given.operands
        restores = command == "restore" or given.has("--")
        creates = given.has("-b", "-B", "-c", "-C")
        files = [operand for operand in operands if restores or operand in _EVERYTHING or _is_file(operand)]
        if given.has("--staged") and not given.has("--worktree"):
            yield doing("unstage", paths=tuple(files))
        elif files and not creates:
            yield on_files("revert edit", files, unnamed=any(file in _EVERYTHING for file in files))
        else:
            self.branch = operands[0] if operands and operands[0] != "-" else ""
            actions = frozenset({"checkout", "create"} if creates else {"checkout"})
            yield Effect("run", actions, label="branch", names=(self.branch,), branches=(self.branch,))


def _is_file(operand: str) -> bool:
    return operand.endswith("/") or ("." in operand and operand.rpartition(".")[2].isalpha())


def _only_lists(command: str, given: Arguments) -> bool:
    if given.has("-l", "--list", "--get", "--contains", "--merged") or given.operands[:1] in (["list"], ["show"]):
        return True
    return command != "stash" and len(given.operands) <= (command == "config") and not given.has("-m", "--unset")
