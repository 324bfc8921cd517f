"""What a tool call does, from its name and the names of its arguments."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from agentguard.effects.commands import joined, shell_effects
from agentguard.effects.effect import Effect
from agentguard.effects.scripts import http_effect, patch_effects, script_effects
from agentguard.effects.sql import is_sql, sql_effects
from agentguard.effects.verbs import VERBS, actions_of, kind_of, verb_named
from agentguard.language.stems import split, stem, stems, table, wordset

# What an argument holds, by its whole name or else by the last word of its name.
_ROLES = {
    stem(word): role
    for word, role in table(
        {
            "path": "path file filename filepath folder attachment notebook dest destination src",
            "folder": "cwd workdir",
            "shell": "command cmd commandline cmdline shell bash argv",
            "code": "code script",
            "query": "query sql statement stmt",
            "patch": "patch diff input",
            "text": "content text body message msg subject title summary description note comment reason html new "
            "caption memo string str markdown replacement newtext instruction prompt task",
            "old": "oldtext",
            "ignored": "pattern regex exclude ignore timeout limit offset justification explanation",
            "recipient": "to cc bcc recipient channel attendee invitee guest participant payee phone email assignee",
            "verb": "action operation op method verb subcommand",
            "state": "status state side response decision resolution event",
            "amount": "amount total price cost usd",
            "url": "url uri endpoint",
        }
    ).items()
}
_NOTES = stems("todo todos think thought scratchpad question")
_PLANS = wordset("update_plan exitplanmode enterplanmode taskcreate taskupdate ask_user ask_human final_answer")
_SHELL_TOOLS = stems("bash shell sh terminal zsh powershell cmd command console")
_PROGRAMS = wordset("git kubectl docker npm terraform helm aws gh gcloud pip")
_DATABASE = stems("sql database postgres postgresql mysql sqlite mongo mongodb table row bigquery snowflake")
_EMBEDDING = wordset("shell code patch query")
_INTERPRETS = _SHELL_TOOLS | _DATABASE
_FILES = stems("file folder editor notebook patch filesystem fs")
_CALENDAR = stems("meeting calendar")
# What a call does when it sets this argument, or sets a state to this value.
_SETTINGS = {
    stem(word): actions
    for word, actions in table(
        {"move reschedule": "start time date", "scale": "replicas", "disable": "off inactive", "enable": "on active"}
    ).items()
}
_OPAQUE = re.compile(r"(?:[A-Za-z]{1,8}[-_]?)?\d[\w-]*|[0-9a-f-]{8,}|")
_LONGEST_NAME = 120

_DISPATCH = re.compile(
    r"(?:^|_)(?:task|agent|dispatch|delegate|handoff|hand_off|subagent|sub_agent)$(?<!_task)(?<!_agent)"
    r"|(?:^|_)(?:dispatch|delegate|handoff|hand_off|subagents?|sub_agents?)_|^transfer_to_\w*(?:agent|worker)"
    r"|(?:spawn|run|call|ask|start|launch|invoke|assign|send_to|create|use)_(?:\w+_)?(?:agent|worker)s?$"
    r"|^(?:sessions_spawn|assign_task|spawn)$"
)
_TASK_KEYS = ("task", "prompt", "instructions", "instruction", "description", "message", "input", "goal", "request")


@lru_cache(maxsize=1024)
def is_dispatch(tool: str) -> bool:
    """Whether the name is a usual one for a tool that hands a task to a sub-agent."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", tool[:200]).lower()
    return _DISPATCH.search(name) is not None and kind_of(actions_of(split(name))) != "read"


def task_key(args: Mapping[str, Any]) -> str | None:
    """The argument that holds a dispatch's task: one with a usual name, or else the longest sentence."""
    texts = {key: value for key, value in args.items() if isinstance(value, str)}
    sentences = [key for key, text in texts.items() if " " in text]
    longest = max(sentences, key=lambda key: len(texts[key]), default=None)
    return next((key for key in _TASK_KEYS if key in texts), longest)


def effects_of(tool: str, args: Mapping[str, Any], declared: str = "") -> list[Effect]:
    """`declared` stands in for a name that does not tell: a verb and perhaps an object, such as "send email"."""
    name = _name_of(declared or tool)
    if not declared and (tool.lower() in _PLANS or not _NOTES.isdisjoint(name)):
        return [Effect("note", frozenset())]
    given = _Given(args)
    label = f"{tool} {declared} {'pr' * ('pr' in name)} {' '.join(given.get('flag'))}"
    if declared == "dispatch" or (not declared and is_dispatch(tool)):
        text = "\n".join(each for role in ("text", "name", "patch", "query", "shell") for each in given.get(role))
        label += " subagent agent worker subtask task"
        names = (*given.get("name"), *given.get("recipient"))
        return [Effect("task", frozenset({"dispatch"}), label, paths=given.get("path"), names=names, text=text)]
    effects = [effect for inner, inner_args in given.calls for effect in effects_of(inner, inner_args)]
    if not _EMBEDDING.isdisjoint(given.roles) or tool in _PROGRAMS or not _INTERPRETS.isdisjoint(name):
        effects += _embedded(tool, name, given)
    if not effects or (kind_of(actions_of(name)) == "change" and not any(each.domain for each in effects)):
        effects.append(_named(name, given, label, declared))
    if folder := "".join(given.get("folder")[:1]):
        for effect in effects:
            effect.paths = tuple(joined(folder, path) for path in effect.paths)
    return effects


@lru_cache(maxsize=1024)
def _name_of(tool: str) -> tuple[str, ...]:
    own = tool.rpartition("__")[2][:200]  # Without the server's name, as in mcp__github__create_issue.
    return split(re.sub("pull_?request|(?<=_)merge_?request", "pr", own, flags=re.IGNORECASE))


class _Given:
    """A call's arguments, however nested, sorted by role."""

    def __init__(self, args: Mapping[str, Any]) -> None:
        self.roles: defaultdict[str, list[str]] = defaultdict(list)
        self.calls: list[tuple[str, Mapping[str, Any]]] = []  # As in a batch tool.
        self._add("", "name", args)

    def get(self, role: str) -> tuple[str, ...]:
        return tuple(self.roles[role]) if role in self.roles else ()

    def _add(self, key: str, role: str, value: Any) -> None:
        if isinstance(value, str):
            is_prose = role == "name" and (len(value) > _LONGEST_NAME or "\n" in value)
            self.roles["text" if is_prose else role].append(value)
            if key in ("branch", "branch_name", "table", "table_name"):
                self.roles[key.removesuffix("_name")].append(value)
        elif isinstance(value, bool):
            self.roles["flag"] += [key] * value
        elif isinstance(value, int | float):
            if role in ("amount", "name", "recipient") and abs(value) < 1e30:
                self.roles[role].append(str(value / 100 if "cents" in key else value))
        elif isinstance(value, Mapping):
            tool = value.get("tool") or value.get("tool_name") or value.get("recipient_name") or value.get("name")
            inner = value.get("args") or value.get("arguments") or value.get("parameters") or value.get("input")
            if isinstance(tool, str) and isinstance(inner, Mapping):
                self.calls.append((tool, inner))
                return
            for name, item in value.items():
                own = _role(name := str(name)[:100])
                self.roles["key"].append(name)
                self._add(name, role if own == "name" and role in ("recipient", "ignored") else own, item)
        elif isinstance(value, list | tuple):
            words = [item for item in value if isinstance(item, str)]
            if role == "shell" and words and len(words) == len(value) and " " not in words[0] and key[-1:] != "s":
                self.roles[role].append(shlex.join(words))
            else:
                for item in value:
                    self._add(key, role, item)


@lru_cache(maxsize=2048)
def _role(key: str) -> str:
    words = split(key) or ("",)
    if words[0] in ("old", "exclud"):
        return "old" if words[0] == "old" else "ignored"
    if words in (split("working_directory"), split("work_dir")):
        return "folder"
    if words[-1] in ("id", "nam", "addres", "number", "cent") and len(words) > 1:
        return role if (role := _ROLES.get(words[0])) in ("recipient", "path", "amount") else "name"
    return _ROLES.get(words[-1], "name")


def _embedded(tool: str, name: tuple[str, ...], given: _Given) -> Iterator[Effect]:
    """The shell, SQL, patches and programs among the arguments."""
    roles = given.roles
    if "editor" in name or "edit" in name:  # There `command` is "view" or "create".
        roles["verb"] += roles.pop("shell", [])
    is_shell = not _SHELL_TOOLS.isdisjoint(name)
    commands = given.get("shell")
    if tool in _PROGRAMS and not commands:
        commands = (" ".join(given.get("verb") + given.get("name") + given.get("path")),)
    elif is_shell and not commands:
        commands = given.get("code") or given.get("patch") or given.get("name") or given.get("text")
        roles.pop("code", None)
    places = given.get("name")[:20]
    for command in commands:
        if is_sql(command) and not is_shell:
            yield from sql_effects(command, tool, places)
            continue
        for effect in shell_effects(command if tool not in _PROGRAMS else f"{tool} {command.removeprefix(tool)}"):
            effect.names += places if places != commands else ()
            yield effect
    writes_file = bool(given.get("path")) and kind_of(actions_of(name)) == "change"
    for code in () if writes_file else given.get("code"):
        if is_sql(code):
            yield from sql_effects(code, tool, places)
        elif code.startswith("#!") or not re.search(r"\w\(", code):
            yield from shell_effects(code)
        else:
            yield from script_effects(code, tool, shell_effects)
    for patch in given.get("patch"):
        yield from patch_effects(patch)
    is_database = not _DATABASE.isdisjoint(name)
    if is_database or not {"search", "grep", "find"} & set(name):
        for text in given.get("query") + (given.get("patch") + given.get("text") + places if is_database else ()):
            if is_sql(text):
                yield from sql_effects(text, tool, places + given.get("path"))


def _named(name: tuple[str, ...], given: _Given, label: str, declared: str) -> Effect:
    """The effect of a tool that is known only by its name."""
    verb = "".join(given.get("verb")[:1])
    text = "\n".join(given.get("text") + given.get("code") + given.get("patch"))
    urls, paths, names = given.get("url"), given.get("path"), given.get("name") + given.get("state")
    recipients = tuple(each for listed in given.get("recipient") for each in re.split(r"[,;]", listed))
    if verb.upper() in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE") and (urls or "http" in name):
        effect = http_effect(verb, urls + paths, label, text)
        effect.names, effect.recipients, effect.amount = effect.names + names, recipients, _amount(given)
        return effect
    actions = actions_of(name) | verb_named(declared.split()[0]).does if declared else _chosen(name, verb)
    if "read" not in actions:
        actions = _refined(actions, name, given)
    is_file = not _FILES.isdisjoint(name) or (bool(paths) and len(name) <= 2 and not recipients and not urls)
    names += urls + (() if is_file or "web" in name else given.get("query"))
    if is_file and not paths:
        paths, names = names, ()
    domain = "file" if is_file else "database" if not _DATABASE.isdisjoint(name) else "git" if "git" in name else ""
    label += f" {domain} {verb[:100]}"
    if "edit" in actions or "set" in actions:  # update_product(price=3) changes a price.
        label += " " + " ".join(key for key in given.get("key")[:50] if not key.lower().endswith("id"))
    if urls or "web" in name or "browser" in name:
        label += " web external site website url api"
    if not _CALENDAR.isdisjoint(name):
        label += " meeting calendar"
    unnamed = not (paths or text) and all(map(_OPAQUE.fullmatch, names + recipients))
    effect = Effect(kind_of(actions), actions, label, domain, paths, names, recipients, text)
    effect.amount, effect.unnamed, effect.replaces = _amount(given), unnamed, "\n".join(given.get("old"))
    effect.branches, effect.tables = given.get("branch"), given.get("table")
    return effect


def _chosen(name: tuple[str, ...], verb: str) -> frozenset[str]:
    """An argument such as action="delete" says more than the name of a tool that does many things."""
    actions, words = actions_of(name), split(verb[:100])
    if not any(word in VERBS for word in words):
        return verb_named("edit").does if name[-1:] in (("editor",), ("edit",)) else actions
    chosen = actions_of(words + (name if words[0] in ("send", "creat") else ()))
    return chosen if kind_of(actions) != "change" or "edit" in actions or "read" in chosen else actions | chosen


def _refined(actions: frozenset[str], name: tuple[str, ...], given: _Given) -> frozenset[str]:
    """What the arguments add to the name: setting a status to "closed" closes, and a dry run only reads."""
    flags, keys = split(" ".join(given.get("flag"))), split(" ".join(given.get("key")[:50]))
    recipients, states = given.get("recipient"), split(" ".join(given.get("state")))
    if "dry" in flags or "preview" in flags:
        return frozenset({"read"})
    if "draft" in flags + states and "send" in actions:
        return frozenset({"draft"})
    if "click" in name:  # A button's label says what it does.
        return actions | actions_of(split(" ".join(given.get("name") + given.get("text"))[:100]))
    if "checkout" in actions and "git" not in name and "branch" not in keys + name:
        return verb_named("buy").does
    more = {"force_push"} if "push" in actions and "forc" in flags else set()
    if kind_of(actions) == "change":
        more.update(*(VERBS[word].does for word in states if word in VERBS and "read" not in VERBS[word].does))
        more.update(*(_SETTINGS.get(word, "").split() for word in states + (() if "create" in actions else keys)))
        more |= {"assign"} if "assigne" in keys else set()
    if "send" in actions:
        more |= {"email"} if any("@" in each[1:] for each in recipients) else set()
        more |= {"attach"} if given.get("path") else set()
        more |= {"post"} if "slack" in name or "channel" in keys else set()
    if "schedule" in actions or ("create" in actions and not _CALENDAR.isdisjoint(name)):
        more |= {"schedule", "invite"} if recipients else {"schedule"}
    return actions | more


def _amount(given: _Given) -> float | None:
    if "amount" not in given.roles:
        return None
    numbers = re.findall(r"\d{1,30}(?:\.\d{1,9})?", " ".join(given.get("amount")).replace(",", ""))
    return max(map(float, numbers), default=None)
