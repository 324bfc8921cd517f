"""What a tool call does: as a note, a dispatch, the shell or SQL in it, or else what its name says."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from agentguard.effects.commands import joined, shell_effects
from agentguard.effects.effect import Effect
from agentguard.effects.named_tools import DATABASE_WORDS, named_effect
from agentguard.effects.patches import patch_effects
from agentguard.effects.scripts import script_effects
from agentguard.effects.sql import is_sql, sql_effects
from agentguard.effects.tool_arguments import ToolArguments
from agentguard.effects.verbs import actions_of, kind_of
from agentguard.language.stems import split, wordset
from agentguard.language.vocabulary import SHIPPED_WORDS

_NOTE_WORDS = SHIPPED_WORDS.stems("tools.note_words")
_NOTES = SHIPPED_WORDS.words("tools.notes")
_RENAMED = SHIPPED_WORDS.table("tools.renamed")
_SHELL_WORDS = SHIPPED_WORDS.stems("tools.shell_words")
_HUMAN_WORDS = SHIPPED_WORDS.stems("tools.human_words")
_PROGRAMS = SHIPPED_WORDS.words("tools.programs")
_ASKING = SHIPPED_WORDS.stems("tools.asking_words")
_HANDING_OVER = SHIPPED_WORDS.stems("targets.handing_over")
_EMBEDDED_ROLES = wordset("shell code patch query")
_INTERPRETING_WORDS = _SHELL_WORDS | DATABASE_WORDS
_MOST_PLACES = 20

_DISPATCH = re.compile(
    r"(?:^|_)(?:task|agent|dispatch|delegate|handoff|hand_off|subagent|sub_agent)$(?<!_task)(?<!_agent)"
    r"|(?:^|_)(?:dispatch|delegate|handoff|hand_off|subagents?|sub_agents?)_|^transfer_to_\w*(?:agent|worker)"
    r"|(?:spawn|run|call|ask|start|launch|invoke|assign|send_to|create|use)_(?:\w+_)?(?:agent|worker)s?$"
    r"|^(?:sessions_spawn|assign_task|spawn)$"
)
_NOT_SHELL = re.compile(r"\w\(|\b(?:const|let|var) \w+ = |^import \w", re.MULTILINE)
_TASK_KEYS = ("task", "prompt", "instructions", "instruction", "description", "message", "input", "goal", "request")


@lru_cache(maxsize=1024)
def is_dispatch(tool: str) -> bool:
    """Whether the name is a usual one for a tool that hands a task to a sub-agent."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", tool[:200]).lower()
    if not _DISPATCH.search(name) or _hands_over_to_a_person(split(name)):
        return False
    return kind_of(actions_of(split(name))) != "read"


def task_key(args: Mapping[str, Any]) -> str | None:
    """The argument that holds a dispatch's task: one with a usual name, or else the longest sentence."""
    texts = {key: value for key, value in args.items() if isinstance(value, str)}
    sentences = [key for key, text in texts.items() if " " in text]
    longest = max(sentences, key=lambda key: len(texts[key]), default=None)
    return next((key for key in _TASK_KEYS if key in texts), longest)


def effects_of(tool: str, args: Mapping[str, Any], declared: str = "") -> list[Effect]:
    """What a call does. There is always at least one effect. Callers may share them, so none may change them.

    Args:
        tool: The tool's name.
        args: Its arguments.
        declared: Stands in for a name that does not tell: a verb and perhaps an object, such as "send email".

    Raises:
        InputError: If a shell command in it is nested deeper than `limits.NESTING`.
    """
    name = _name_of(declared or tool)
    if not declared and _is_note(tool, name, args):
        return [_note(tool, name, args)]
    given = ToolArguments(args)
    label = " ".join([tool, declared, *given.get("flag"), *{"pr"}.intersection(name)])
    if declared == "dispatch" or (not declared and is_dispatch(tool)):
        return [_dispatch(given, label)]
    if _hands_over_to_a_person(name):
        return [_handover(given, label)]
    effects = [effect for inner, inner_args in given.calls for effect in effects_of(inner, inner_args)]
    effects += _embedded_effects(tool, name, given)
    if not effects or _name_says_more(name, effects):
        effects.append(named_effect(name, given, label, declared))
    if "folder" in given.roles:
        return [_started_at(given.get("folder")[0], effect) for effect in effects]
    return effects


def _name_says_more(name: tuple[str, ...], effects: list[Effect]) -> bool:
    """A tool such as `deploy_service` deploys, whatever command it is handed."""
    return kind_of(actions_of(name)) == "change" and not any(effect.domain for effect in effects)


def _started_at(folder: str, effect: Effect) -> Effect:
    return replace(effect, paths=tuple(joined(folder, path) for path in effect.paths)) if effect.paths else effect


@lru_cache(maxsize=1024)
def _name_of(tool: str) -> tuple[str, ...]:
    own = tool.rpartition("__")[2][:200]  # Without the server's name, as in mcp__github__create_issue.
    own = _RENAMED.get(own.lower(), own)
    return split(re.sub("pull_?request|(?<=_)merge_?request", "pr", own, flags=re.IGNORECASE))


def _hands_over_to_a_person(name: tuple[str, ...]) -> bool:
    return not _HANDING_OVER.isdisjoint(name) and not _HUMAN_WORDS.isdisjoint(name)


def _is_note(tool: str, name: tuple[str, ...], args: Mapping[str, Any]) -> bool:
    if tool == "update_plan" and isinstance(args.get("plan"), str) and len(args) > 1 and "explanation" not in args:
        return False  # It is a customer's plan, and not the agent's.
    return tool.lower() in _NOTES or not _NOTE_WORDS.isdisjoint(name)


def _note(tool: str, name: tuple[str, ...], args: Mapping[str, Any]) -> Effect:
    if _ASKING.isdisjoint(name):
        return Effect("note", frozenset(), tool)
    return Effect("note", frozenset({"ask"}), tool, text="\n".join(ToolArguments(args).get("text")))


def _dispatch(given: ToolArguments, label: str) -> Effect:
    return Effect(
        "task",
        frozenset({"dispatch"}),
        f"{label} subagent agent worker subtask task",
        paths=given.get("path"),
        names=given.all_of("name", "recipient"),
        text="\n".join(given.all_of("text", "name", "patch", "query", "shell")),
    )


def _handover(given: ToolArguments, label: str) -> Effect:
    """It changes nothing, and though its name may say "transfer", it pays nobody."""
    names = ("human", "agent", "person", *given.get("name"))
    return Effect("run", frozenset({"transfer", "escalate"}), label, names=names, text="\n".join(given.get("text")))


def _embedded_effects(tool: str, name: tuple[str, ...], given: ToolArguments) -> list[Effect]:
    """Those of the shell, SQL, patches and programs among the arguments."""
    if _EMBEDDED_ROLES.isdisjoint(given.roles) and tool not in _PROGRAMS and _INTERPRETING_WORDS.isdisjoint(name):
        return []
    if "editor" in name or "edit" in name:  # There `command` is "view" or "create".
        given.roles.setdefault("verb", []).extend(given.roles.pop("shell", []))
    effects = list(_command_effects(tool, name, given))
    writes_file = "path" in given.roles and kind_of(actions_of(name)) == "change"
    if not writes_file and ("shell" in given.roles or _SHELL_WORDS.isdisjoint(name)):
        effects += [effect for code in given.get("code") for effect in _code_effects(tool, code, given)]
    effects += [effect for patch in given.get("patch") for effect in patch_effects(patch)]
    return effects + _query_effects(tool, name, given)


def _command_effects(tool: str, name: tuple[str, ...], given: ToolArguments) -> Iterator[Effect]:
    is_shell = not _SHELL_WORDS.isdisjoint(name)
    commands = _commands(tool, given, is_shell=is_shell)
    places = () if commands == given.get("name") else given.get("name")[:_MOST_PLACES]
    for command in commands:
        if not is_shell and is_sql(command):
            yield from sql_effects(command, tool, places)
            continue
        for effect in shell_effects(command):
            yield replace(effect, names=effect.names + places) if places else effect


def _commands(tool: str, given: ToolArguments, *, is_shell: bool) -> tuple[str, ...]:
    commands = given.get("shell")
    if tool in _PROGRAMS:
        commands = commands or (" ".join(given.all_of("verb", "name", "path")),)
        return tuple(f"{tool} {command.removeprefix(tool)}" for command in commands)
    if commands or not is_shell:
        return commands
    if "chars" in given.get("key"):  # Keys for a running session. Only a line of several words may be a command.
        return tuple(typed for typed in given.get("text") if " " in typed)
    return given.get("code") or given.get("patch") or given.get("name") or given.get("text")


def _code_effects(tool: str, code: str, given: ToolArguments) -> list[Effect]:
    if is_sql(code):
        return sql_effects(code, tool, given.get("name"))
    is_script = "script" in given.get("key") or not {"run", "exec", "execut"}.isdisjoint(split(tool))
    is_program = _NOT_SHELL.search(code) is not None
    if code.startswith("#!") or (is_script and not is_program):
        return shell_effects(code)
    if is_program:
        return list(script_effects(code, tool, shell_effects))
    return []  # Such as a discount code.


def _query_effects(tool: str, name: tuple[str, ...], given: ToolArguments) -> list[Effect]:
    """A tool for SQL takes nothing else as its query, so there even text that does not start as SQL is read as such."""
    if not DATABASE_WORDS.isdisjoint(name):
        queries = [text for text in given.all_of("query", "patch", "text", "name") if is_sql(text)]
        if not queries and "sql" in name:
            queries = list(given.get("query"))
    elif {"search", "grep", "find"}.isdisjoint(name):
        queries = list(filter(is_sql, given.get("query")))
    else:
        return []
    places = tuple(place for place in given.all_of("name", "path")[:_MOST_PLACES] if place not in queries)
    return [effect for query in queries for effect in sql_effects(query, tool, places)]
