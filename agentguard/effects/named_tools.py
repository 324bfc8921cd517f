"""What a tool does that is known only by its name and the names of its arguments."""

import re

from agentguard.effects.effect import Effect, doing
from agentguard.effects.options import looks_like_file
from agentguard.effects.tool_arguments import ToolArguments
from agentguard.effects.verbs import actions_of, kind_of, known_verbs, verb_named
from agentguard.effects.web import HTTP_METHODS, http_effect
from agentguard.language.stems import split, stem, table
from agentguard.language.vocabulary import SHIPPED_WORDS

DATABASE_WORDS = SHIPPED_WORDS.stems("tools.database_words")
_FILE_WORDS = SHIPPED_WORDS.stems("tools.file_words")
_CALENDAR_WORDS = SHIPPED_WORDS.stems("tools.calendar_words")
_SETTINGS = {stem(word): actions for word, actions in table(SHIPPED_WORDS.table("tools.settings")).items()}
_OPAQUE = re.compile(r"(?:[A-Za-z]{1,8}[-_]?)?\d[\w-]*|[0-9a-f-]{8,}|")  # An id, which says nothing of the thing.
_FILED = SHIPPED_WORDS.stems("tools.filed")
_MOST_KEYS = 50


def named_effect(name: tuple[str, ...], given: ToolArguments, label: str, declared: str) -> Effect:
    """`name` has the stems of the tool's name, or of `declared`, which is what the user says that it does."""
    verb = "".join(given.get("verb")[:1])
    text = "\n".join(given.all_of("text", "code", "patch"))
    recipients = tuple([each for listed in given.get("recipient") for each in re.split(r"[,;]", listed)])
    if verb.upper() in HTTP_METHODS and ("url" in given.roles or "http" in name):
        effect = http_effect(verb, given.all_of("url", "path"), label, text)
        effect.names += given.all_of("name", "state")
        effect.recipients = recipients
    else:
        actions = actions_of(name) | verb_named(declared.split()[0]).does if declared else _main_actions(name, verb)
        effect = doing(_with_arguments(actions, name, given), recipients=recipients, text=text)
        _add_targets(effect, name, given)
        effect.label = f"{label} {effect.domain} {verb[:100]} {_topics(effect, name, given)}"
    effect.amount = given.amount()
    effect.options = tuple(["--" + flag.replace("_", "-") for flag in given.all_of("flag", "count")])
    return effect


def _add_targets(effect: Effect, name: tuple[str, ...], given: ToolArguments) -> None:
    paths, names = given.get("path"), given.all_of("name", "state", "url")
    if "origin" in given.get("key") and not any(map(looks_like_file, paths)):  # A journey's destination is no path.
        paths, names = (), names + paths
    only_paths = bool(paths) and len(name) <= 2 and not effect.recipients and "url" not in given.roles
    if only_paths or (not _FILE_WORDS.isdisjoint(name) and (paths or not _is_filing(name))):
        effect.domain = "file"
        if not paths:
            paths, names = names, ()
    else:
        effect.domain = _domain(name)
        if effect.kind != "read" or not {"search", "grep", "find"}.intersection(name):
            names += given.get("query")
    effect.paths, effect.names = paths, names
    effect.branches = tuple([branch.removeprefix("refs/heads/") for branch in given.get("branch")])
    effect.tables = given.get("table")
    effect.replaces = "\n".join(given.get("old"))
    effect.unnamed = not (paths or effect.text) and all(map(_OPAQUE.fullmatch, names + effect.recipients))


def _is_filing(name: tuple[str, ...]) -> bool:
    """In `file_claim` and `file_ticket`, "file" is the verb."""
    return name[0] == stem("file") and len(name) == 2 and name[1] in _FILED


def _domain(name: tuple[str, ...]) -> str:
    if not DATABASE_WORDS.isdisjoint(name):
        return "database"
    return "git" if "git" in name else ""


def _topics(effect: Effect, name: tuple[str, ...], given: ToolArguments) -> str:
    """Further words for the label."""
    topics = []
    if "edit" in effect.actions or "set" in effect.actions:  # update_product(price=3) changes a price.
        topics += [key for key in given.get("key")[:_MOST_KEYS] if not key.lower().endswith("id") and key != "key"]
    if "url" in given.roles or "web" in name or "browser" in name:
        topics.append("web external site website url api")
    if not _CALENDAR_WORDS.isdisjoint(name):
        topics.append("meeting calendar")
    return " ".join(topics)


def _main_actions(name: tuple[str, ...], verb: str) -> frozenset[str]:
    """An argument such as action="delete" says more than the name of a tool that does many things."""
    if name and _is_filing(name):
        return frozenset({"create", "submit", name[0]})
    actions, words = actions_of(name), split(verb[:100])
    if not words or known_verbs().keys().isdisjoint(words):
        return verb_named("edit").does if name[-1:] in (("editor",), ("edit",)) else actions
    chosen = actions_of(words + name if words[0] in ("send", stem("create")) else words)
    if kind_of(actions) != "change" or "edit" in actions or "read" in chosen:
        return chosen
    return actions | chosen


def _with_arguments(actions: frozenset[str], name: tuple[str, ...], given: ToolArguments) -> frozenset[str]:
    """What the arguments make of the name's actions: a dry run only reads, and a draft is not sent."""
    if "read" in actions:
        return actions
    flags, states = split(" ".join(given.get("flag"))), split(" ".join(given.get("state")))
    keys = split(" ".join(given.get("key")[:_MOST_KEYS]))
    if "dry" in flags or "preview" in flags:
        return frozenset({"read"})
    if "draft" in flags + states and "send" in actions:
        return frozenset({"draft"})
    if "click" in name:  # A button's label says what it does.
        return actions | actions_of(split(" ".join(given.all_of("name", "text"))[:100]))
    if "checkout" in actions and "git" not in name and "branch" not in keys + name:
        return verb_named("buy").does
    more = _of_sending(actions, name, given, keys) | _of_repository(actions, name, given, flags)
    if kind_of(actions) == "change":
        more |= _of_settings(states, keys, creates="create" in actions)
    return actions | more


def _of_settings(states: tuple[str, ...], keys: tuple[str, ...], *, creates: bool) -> set[str]:
    """Setting a status to "closed" closes, and setting a date reschedules."""
    verbs = known_verbs()
    more = {"assign"} if stem("assignee") in keys else set()
    more.update(*(verbs[word].does for word in states if word in verbs and "read" not in verbs[word].does))
    for word in states if creates else states + keys:
        more.update(_SETTINGS.get(word, "").split())
    return more


def _of_sending(
    actions: frozenset[str], name: tuple[str, ...], given: ToolArguments, keys: tuple[str, ...]
) -> set[str]:
    recipients = given.get("recipient")
    if "schedule" in actions or ("create" in actions and not _CALENDAR_WORDS.isdisjoint(name)):
        return {"schedule", "invite"} if recipients else {"schedule"}
    if "send" not in actions:
        return set()
    holds = {
        "email": any("@" in each[1:] for each in recipients),
        "attach": "path" in given.roles,
        "post": "slack" in name or "channel" in keys,
        "spend": "amount" in given.roles and not {"invoic", "quot", "email"}.intersection(name),
    }
    return {action for action, held in holds.items() if held}


def _of_repository(
    actions: frozenset[str], name: tuple[str, ...], given: ToolArguments, flags: tuple[str, ...]
) -> set[str]:
    """To change a file on a named branch through an API is to commit and push it."""
    more = set()
    if "branch" in given.roles and stem("file") in name and kind_of(actions) == "change":
        more |= {"commit", "push", "edit"}
    if "push" in actions and stem("force") in flags:
        more.add("force_push")
    return more
