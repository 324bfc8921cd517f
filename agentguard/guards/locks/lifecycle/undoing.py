"""Tells the undoing of a forbidden change, which is no breach, from the discarding of the operator's own edits.

Memory keeps the files that the agent has changed under `changed`. Under `undoing` it keeps, until the operator's next
message, the locks on things that they have asked to have put back. Under `admitted` it keeps the locks on things that
the assistant says it has changed, as it may have with a script.
"""

import re
from collections.abc import Iterable, Sequence

from agentguard.effects import Effect
from agentguard.effects.verbs import verb_at
from agentguard.events import Memory, ToolCall
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.lifecycle.store import locks_in
from agentguard.guards.locks.match.evidence import Match
from agentguard.guards.locks.match.matching import breach
from agentguard.language.screening import Screened
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS, cached_by_vocabulary

_EDIT = frozenset({"edit"})
_KEPT = 100  # Changed files.
_LONGEST_PATH = 300
_WRITES_A_FILE = re.compile(r"sed -i|perl -\w*i|\btee |[^\d&>=-]>>? ?(?!/dev/|/tmp/)[\w./]|\*\*\* Update File")
_ADMISSION = Screened(
    [
        r"\bI(?:'ve| have| had)? (?:\w+ ){0,2}(?:edited|changed|modified|touch(?:ed)?|updated) ((?:[^.\n]|\.\w){1,200})"
        r"|\b(?:revert|undo)(?:ing)? (?:my|the|that) ((?:[^.\n]|\.\w){0,200}(?:edit|change)(?:[^.\n]|\.\w){0,200})"
        r"|(?<!\S)(\S{1,200}) (?:was|were) (?:\w+ly )?(?:edited|changed|modified|updated)\b.{0,200}\b(?:revert|undo)"
    ]
)
_UNSPECIFIC = SHIPPED_WORDS.stems("lifting.unspecific")
_REPLY_CHARS = 2000


def may_edit(call: ToolCall) -> bool:
    """A quick test of whether a call is worth reading for the files that it changes."""
    command = call.args.get("command") or call.args.get("cmd")
    return _is_an_editor(call.name) or (isinstance(command, str) and _WRITES_A_FILE.search(command) is not None)


def plain_edit(call: ToolCall) -> list[Effect]:
    """The effect of an editor's call that names one file, without its text. Empty for any other call."""
    path = call.args.get("file_path")
    if not isinstance(path, str) or "command" in call.args:
        return []
    return [Effect("change", _EDIT, domain="file", paths=(path,))]


def note_changes(effects: Iterable[Effect], memory: Memory) -> None:
    """Records the files that a call changes. Once they have been reverted, a request to undo is fulfilled."""
    for effect in effects:
        if effect.domain != "file" or effect.kind != "change":
            continue
        if "revert" in effect.actions:
            memory.pop("admitted", None)
        if "revert" in effect.actions and (not effect.paths or not memory.pop("undoing", None)):
            continue
        known = memory.get("changed", [])
        if new := [path for path in effect.paths[:_KEPT] if path not in known and len(path) < _LONGEST_PATH]:
            memory["changed"] = [*known, *new][-_KEPT:]


def note_requests(orders: Sequence[Order], text: str, memory: Memory) -> None:
    """Opens, for this turn, the locks on what the operator's message asks to have undone."""
    requests = [order for order in orders if order.undoes][:10]
    if not requests:
        return
    words = set(split(text))
    changed = Order("edit", " ".join(memory.get("changed", ())))
    kept = [lock for lock in locks_in(memory) if lock.forbids_changes]
    for lock in kept:
        if lock.id in (*memory.get("spoken_of", ()), *memory.get("admitted", ())):
            words |= lock.rule.keywords  # "Revert that" is about what has just come up.
    if ids := [lock.id for lock in kept if any(_asks_to_undo(order, lock, words, changed) for order in requests)]:
        memory["undoing"] = ids


def note_admission(reply: str, memory: Memory) -> None:
    """Notes the locks on what the assistant says it changed. "I had edited it" is about the latest lock."""
    if not (found := _ADMISSION.search(reply[:_REPLY_CHARS].rstrip())):
        return
    words = split(found[1] or found[2] or found[3])
    kept = [lock for lock in locks_in(memory) if lock.forbids_changes and lock.rule.keywords]
    named = [lock for lock in kept if lock.rule.keywords.issubset(words)]
    if not named and _UNSPECIFIC.issuperset(words[:1]):
        named = [lock for lock in kept if lock.id == memory["locks"][-1]["id"]]
    if named:
        memory["admitted"] = [lock.id for lock in named]


def is_undoing(effect: Effect, lock: Lock, memory: Memory) -> bool:
    """Whether an effect that goes against a lock only takes back what the agent did."""
    if lock.id in memory.get("undoing", ()):
        return True
    if "revert" not in effect.actions or effect.unnamed or not effect.paths:
        return False
    if not lock.forbids_changes and lock.rule.verb.name != "access":
        return False
    if lock.id in memory.get("admitted", ()):
        return True
    changed = memory.get("changed", ())
    return all(any(_is_same_file(path, each) for each in changed) for path in effect.paths)


def _asks_to_undo(order: Order, lock: Lock, words: set[str], changed: Order) -> bool:
    """A request that names nothing is about a locked thing that its message names, or that the agent has changed."""
    if _would_break(Order("edit", order.object), lock):
        return True
    if not order.rule.keywords <= _UNSPECIFIC:
        return False
    return lock.rule.keywords <= words or _would_break(changed, lock)


def _would_break(order: Order, lock: Lock) -> bool:
    return any(breach(lock.rule, evidence) == Match.CLEAR for evidence in order.evidence())


def _is_same_file(one: str, other: str) -> bool:
    """One of the paths may be relative."""
    shorter, longer = sorted((one.removeprefix("./"), other.removeprefix("./")), key=len)
    return longer == shorter or (longer.startswith(("/", "~")) and longer.endswith(f"/{shorter}"))


@cached_by_vocabulary(1024)
def _is_an_editor(tool: str) -> bool:
    verbs = (verb_at([word])[0] for word in split(tool))
    return any(verb and "edit" in verb.does for verb in verbs)
