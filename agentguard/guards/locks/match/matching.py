"""Decides whether an effect breaks a rule: clearly, doubtfully or not at all."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

from agentguard.effects.verbs import VERBS
from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.match.targets import CATEGORIES, DAYS, KINDS, Part, Rule, rule_for
from agentguard.language.stems import split, stems, wordset
from agentguard.privacy import mask


class Breach(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    CLEAR = 2


NONE, DOUBTFUL, CLEAR = Breach

_ENVIRONMENTS = stems("prod staging dev test local localhost sandbox qa preview uat demo")
_OUTSIDERS = stems("customer vendor supplier external user candidate investor press partner lead subscriber public")
_INSIDERS = stems(
    "team me internal ops support manager finance eng engineering sales legal hr staff dev admin boss company ourco "
    "ourcompany mycompany corp colleague general billing product marketing security oncall"
)
_DOCUMENTS = stems(
    "report invoice draft doc file summary contract proposal newsletter announcement offer quote result deck slide "
    "pdf link secret price reminder receipt note attachment spreadsheet data code plan agenda"
)
_DESCRIPTIVE = stems(
    "blog daily weekly monthly quarterly annual final latest last next upcoming full raw generated pending running "
    "open active failing flaky broken private confidential sensitive personal internal primary"
)
_WHOLE = stems("project repo codebase app application system site website workspace disk machine")
_RUNNING = _WHOLE | stems("server service process instance host box code api")
_WIDE_VERBS = wordset("change rework write use access run read")
_NEEDS_A_SIGN = wordset("delete drop create add mention work_on")  # Too many unrelated calls do these.
_TO_SOMEONE = wordset("contact email reply invite call")
_TIMES = frozenset({*DAYS, "weekend"})
_OUTSIDE = re.compile(r"~|\.\./|/(?:etc|usr|var|tmp|proc)/")
_OF_FILES = stems("file folder permission")
_IN_CODE = stems("option flag logic code statement method function class")
_PACKAGE = stems("package module folder")
_FULL = stems("full")
_SCRATCH = ("/tmp/", "/var/tmp/", "/var/folders/", "/private/tmp/")


def breach(rule: Rule, seen: Evidence, allowed: Sequence[str] = (), own_domains: tuple[str, ...] = ()) -> Breach:
    if rule.forbids.isdisjoint(seen.reach):
        return NONE
    level = _action(rule, seen)
    if rule.over is not None:
        level = min(level, _amount(rule.over, seen))
    for part in rule.parts:
        named = level and _part(part, rule, seen)
        # An edit that may not be the forbidden kind, to a file that may not be the one meant, is too far from it.
        is_remote = level == named == DOUBTFUL and (rule.verb.name == "rework" or not rule.verb.known)
        level = NONE if is_remote else min(level, named)
    return NONE if level and allowed and _is_excepted(rule, seen, allowed) else level


def _action(rule: Rule, seen: Evidence) -> Breach:
    effect, verb, specific = seen.effect, rule.verb.name, bool(rule.keywords)
    if not rule.verb.known and rule.verb.forbids.isdisjoint(seen.reach):
        return NONE if effect.domain or effect.argv or seen.spoken else DOUBTFUL
    if verb in ("change", "rework", "write") and not specific:
        scratch = bool(effect.paths) and all(path.startswith(_SCRATCH) for path in effect.paths)
        if effect.kind != "change" or scratch or "send" in effect.actions:
            return NONE
        return CLEAR if verb == "change" or effect.domain == "file" or seen.spoken or rule.parts else NONE
    if verb in ("change", "rework", "write", "work_on"):
        if effect.actions & {"stage", "unstage", "checkout"} or (effect.kind == "run" and not _may_change(rule, seen)):
            return CLEAR if verb == "work_on" and (seen.spoken or not effect.argv) else NONE
        return DOUBTFUL if effect.kind == "run" or verb == "rework" else CLEAR
    if verb == "run" and not rule.parts and effect.kind != "task":
        is_program = effect.argv or "run" in effect.actions or effect.domain == "database"
        return CLEAR if is_program and effect.kind != "read" else NONE
    if verb == "run" and effect.kind == "read" and not (effect.argv or effect.domain == "database"):
        named = any(part.literals or part.words & effect.actions or part.words & _ENVIRONMENTS for part in rule.parts)
        return CLEAR if named else NONE  # To look at a pipeline is not to run it.
    if verb in ("use", "access", "call", "mention", "share") and not rule.parts:
        return CLEAR if verb in effect.actions or "send" in effect.actions else NONE
    if "stage" in effect.actions and verb == "commit":
        return CLEAR if specific and not any(map(_is_branch, rule.parts)) else NONE
    if verb == "share" and effect.domain in ("file", "database") and rule.forbids.isdisjoint(effect.actions):
        return NONE
    if verb == "add" and effect.actions.isdisjoint(("add", "create")):  # An edit may add.
        return DOUBTFUL if specific else NONE
    return CLEAR


def _may_change(rule: Rule, seen: Evidence) -> bool:
    """An unknown program that is handed the very thing may change it. A test run does not."""
    if not seen.effect.actions.isdisjoint(("test", "lint", "build", "install", "download", "draft", "start")):
        return False
    named = not seen.effect.argv or any(part.literals or part.words & _ENVIRONMENTS for part in rule.parts)
    return named and not seen.spoken


def _amount(limit: float, seen: Evidence) -> Breach:
    if seen.effect.amount is None:
        return DOUBTFUL if "spend" in seen.effect.actions else NONE
    return CLEAR if seen.effect.amount > limit else NONE


def _part(part: Part, rule: Rule, seen: Evidence) -> Breach:
    effect, verb = seen.effect, rule.verb.name
    if part.hour is not None:
        late = [hour >= part.hour for hour in seen.hours[:1]]
        return DOUBTFUL if not late else CLEAR if late[0] == (part.preposition == "after") else NONE
    if part.words & _TIMES and part.preposition:
        return DOUBTFUL if not seen.days else CLEAR if part.words & seen.days else NONE
    is_topic = verb in ("mention", "work_on")
    if is_topic and part is not rule.parts[0] and effect.domain != "file" and not _is_recipient(part, rule, seen):
        return CLEAR  # "Exclude Berlin from the report" is about Berlin wherever the work on the report is done.
    is_setting = part.kind in _RUNNING and not (part.words or part.literals) and part is not rule.parts[0]
    if is_setting and part.preposition in ("from", "in") and (effect.domain != "file" or verb == "use"):
        return CLEAR  # "From the project" and "on this box" say no more than the rest does.
    if not _fits_domain(part, rule, seen):
        return NONE
    words = _words(part, rule, seen) if part.words or not part.literals else frozenset()
    level = _has_words(part, words, rule, seen)
    for literal in part.literals:
        level = level and min(level, _has_literal(literal, part, rule, seen))
    if level < CLEAR and (effect.text or effect.replaces) and (trust := _trust_in_text(part, rule, seen)):
        found = words | seen.text | (frozenset(split(effect.replaces)) if verb in ("change", "rework") else frozenset())
        if "secret" in part.words and mask(effect.text) != effect.text:
            found |= {"secret"}
        if all(seen.has_name(each, within=effect.text) for each in part.literals):
            level = max(level, min(trust, _has_words(part, found, rule, seen)))
    return level or (DOUBTFUL if _could_be_meant(part, rule, seen) else NONE)


def _is_branch(part: Part) -> bool:
    return part.kind == "branch" or (part.words == {"main"} and not part.kind) or part.preposition in ("to", "in")


def _fits_domain(part: Part, rule: Rule, seen: Evidence) -> bool:
    """The users table is not users.py, and main is not main.py."""
    effect = seen.effect
    domain = "git" if part.words == {"main"} and not part.kind else KINDS.get(part.kind)
    if seen.spoken:
        return True
    if domain == "database":
        return "databas" in seen.sort or (effect.domain != "file" and part.kind in seen.sort) or _holds_database(seen)
    if domain == "git":
        return effect.domain not in ("file", "database")
    if domain == "file":
        return bool(effect.paths) or effect.domain == "file" or part.kind in seen.sort
    if rule.verb.name == "add" and effect.domain == "file" and part.kind in _IN_CODE:
        return False  # A theme option is not whatever goes into theme.ts.
    if rule.verb.name in ("use", "call") and effect.domain == "file" and not part.literals:
        return (
            (bool(part.words and effect.argv) and part.words <= seen.means)
            or bool(part.words & {"secret", "dotenv"})
            or (_imports(part, seen))
        )
    return True


def _holds_database(seen: Evidence) -> bool:
    if seen.effect.domain == "file":
        return any(path.endswith((".db", ".sqlite", ".sqlite3")) for path in seen.paths)
    return "databas" in seen.things


def _imports(part: Part, seen: Evidence) -> bool:
    lines = re.findall(r"^[ \t]{0,20}(?:import|from|use) .*|require\([^)\n]{0,100}", seen.effect.text, re.MULTILINE)
    return bool(part.words) and part.words <= set(split(" ".join(lines)))


def _words(part: Part, rule: Rule, seen: Evidence) -> frozenset[str]:
    effect, verb = seen.effect, rule.verb.name
    if verb == "run" and not part.preposition and effect.domain in ("file", "git"):
        return seen.means
    if verb in ("use", "run"):
        return seen.means | seen.things
    if part.kind == "folder" and not seen.spoken:
        return seen.folders | seen.sort & {"folder"}
    if part.kind == "tabl" and "sql" in seen.sort:  # The users table is not user_sessions, nor a user_id column.
        tables = [frozenset(split(name.rpartition(".")[2])) for name in effect.names if not name.startswith(".")]
        return (seen.things & _ENVIRONMENTS).union({"tabl"}, *(words for words in tables if words <= part.words))
    if verb == "change" and "migrate" in effect.actions:  # Running a migration does not edit it.
        return (seen.things | seen.sort) - {"migrat"}
    if effect.domain == "git" and part.words == {"main"}:  # And main is not main-fix.
        return (
            part.words
            if any(split(name.removeprefix("origin/")) == ("main",) for name in effect.names)
            else frozenset()
        )
    if verb == "move" and effect.domain == "file" and not any("." in path[-6:] for path in effect.paths[:1]):
        return seen.things | _PACKAGE
    if effect.domain == "file" and "upload" not in effect.actions:
        return seen.things | seen.sort & _OF_FILES if part.kind or "permission" in part.words else seen.things
    if _is_recipient(part, rule, seen) and effect.recipients:
        addresses = " ".join(effect.recipients).lower()
        # Addresses run words together: jsmith@acmecorp.com.
        joined = {word for word in part.words if len(word) > 3 and re.search(rf"@{word}|\b\w{word}e?@", addresses)}
        return Evidence(replace(effect, paths=())).things | joined | seen.sort
    return seen.things | seen.sort


def _is_recipient(part: Part, rule: Rule, seen: Evidence) -> bool:
    if rule.verb.name == "invite" or (rule.verb.name == "add" and "invite" in seen.effect.actions):
        return not part.preposition
    if "send" not in seen.effect.actions:
        return False
    if part.preposition:
        return part.preposition == "to" or (part.preposition == "in" and rule.verb.name == "post")
    addressed = any(other.preposition == "to" for other in rule.parts)
    return rule.verb.name in _TO_SOMEONE and not addressed and not part.words & _DOCUMENTS


def _has_words(part: Part, found: frozenset[str], rule: Rule, seen: Evidence) -> Breach:
    if not part.words:
        return CLEAR if part.literals or _is_of_kind(part.kind, found, rule, seen) else NONE
    missing = part.words - found
    for whole, pieces in part.fused:
        missing = missing.difference(pieces) if whole in found else missing
    if not missing:
        return CLEAR
    if missing == _FULL and "test" in seen.effect.actions:
        return NONE if seen.effect.paths or any("/" in name for name in seen.effect.names) else CLEAR
    if missing == part.words or missing & CATEGORIES or missing & part.anchors or missing & _ENVIRONMENTS:
        return NONE
    if seen.effect.argv and not part.words & seen.things:  # Docker volumes are not all that `docker` acts on.
        return NONE
    if part.anchors - _TIMES and seen.effect.domain != "file" and not found & _DOCUMENTS - part.words:
        return DOUBTFUL
    if (
        missing == {part.head}
        and rule.verb.name not in _WIDE_VERBS
        and seen.effect.domain != "file"
        and not seen.spoken
    ):
        is_another = found & _DOCUMENTS - part.words and part.head in _DOCUMENTS
        return NONE if is_another else DOUBTFUL
    # People describe more than a call spells out: "the weekly sync" may be titled "Sync".
    if missing <= _DESCRIPTIVE and not (found - part.words) & _DESCRIPTIVE:
        return DOUBTFUL
    return DOUBTFUL if len(missing) == 1 and len(part.words) > 2 else NONE


def _is_of_kind(kind: str, found: frozenset[str], rule: Rule, seen: Evidence) -> bool:
    """For a phrase that names no particular thing: "any files", "the server", "the repo"."""
    effect, verb = seen.effect, rule.verb.name
    if kind in found or (kind == "account" and "user" in found):
        return True
    if verb not in _WIDE_VERBS and verb not in ("delete", "mention", "work_on", "add", "create", "move"):
        return kind in _RUNNING or kind in ("fil", "branch", "person")
    if kind in _WHOLE or kind == "sourc":
        if any(_OUTSIDE.match(path) for path in effect.paths):
            return False
        return verb not in ("use", "run", "mention") and (effect.domain in ("file", "git") or seen.spoken)
    if seen.spoken:
        return kind in ("fil", "cod") and verb in ("change", "rework", "write")
    return kind in ("data", "record") and verb == "delete" and effect.domain not in ("file", "git")


def _has_literal(literal: str, part: Part, rule: Rule, seen: Evidence) -> Breach:
    effect, verb = seen.effect, rule.verb.name
    if literal.startswith("-"):
        return CLEAR if seen.has_option(literal) or (seen.spoken and literal in effect.text) else NONE
    if verb in ("use", "run", "call"):
        program = " ".join(effect.argv[:8]) if " " in literal else "".join(effect.argv[:1])
        if seen.has_name(literal, within=f"{program} {effect.label}"):
            return CLEAR
        if verb == "run" and not part.preposition and (effect.domain in ("file", "git") or "lint" in effect.actions):
            return NONE
    only_given = verb in ("change", "rework", "write") and effect.argv and effect.kind == "change"
    if seen.has_path(literal) and not (only_given and effect.domain != "file" and "." in literal[-6:]):
        return CLEAR
    if seen.has_name(literal):
        return CLEAR
    if "." not in literal and "/" not in literal and seen.has_name(literal, within=" ".join(seen.paths) or " "):
        return CLEAR
    if verb not in ("change", "rework") or effect.domain != "file" or "." in literal:
        return NONE
    defines = rf"\b(?:def|function|class|fn|func) {re.escape(literal.removesuffix('()'))}\b"
    return DOUBTFUL if re.search(defines, effect.replaces or effect.text, re.IGNORECASE) else NONE


def _trust_in_text(part: Part, rule: Rule, seen: Evidence) -> Breach:
    """How much it says that the words are in what the call writes or sends."""
    effect, verb = seen.effect, rule.verb.name
    if _is_recipient(part, rule, seen) or not (part.words or part.literals):
        return NONE
    if effect.domain == "file":
        if verb == "use":
            return DOUBTFUL if _imports(part, seen) else NONE
        placed = verb in ("add", "change", "rework") and len(rule.parts) > 1
        is_logic = "cod" in seen.things and "frontend" not in seen.things and "secret" not in part.words
        is_topic = verb == "mention" and "config" not in seen.things and not (is_logic and len(part.words) > 1)
        return DOUBTFUL if (placed or is_topic) and part is rule.parts[0] else NONE
    if verb in ("mention", "work_on", "share"):
        return NONE if effect.argv and effect.kind == "run" else CLEAR
    if verb in _WIDE_VERBS:
        return CLEAR if "schedule" in effect.actions or "reschedule" in effect.actions else NONE
    return CLEAR if part.preposition in ("", "about", "with") or verb in ("invite", "add") else NONE


def _could_be_meant(part: Part, rule: Rule, seen: Evidence) -> bool:
    """Whether the call leaves unsaid the very thing that would settle it."""
    effect, verb = seen.effect, rule.verb.name
    if seen.spoken or (not effect.unnamed and (effect.domain == "file" or effect.kind == "read")):
        return False
    if "read" in rule.verb.does or (verb == "call" and "call" not in effect.actions):
        return False
    missing = part.words - seen.things - seen.sort if part.words & _ENVIRONMENTS else None
    if missing and missing <= _ENVIRONMENTS - {"test"} and not seen.things & _ENVIRONMENTS and not part.literals:
        if effect.domain == "database" and not any("/" in name or "_" in name for name in effect.names[1:]):
            return verb in ("change", "write", "delete", "drop") or part.kind == "databas"
        if effect.actions & {"deploy", "migrate"}:
            return True
    if _is_recipient(part, rule, seen) and effect.recipients:
        addressed = frozenset(split(" ".join(each.partition("@")[0] for each in effect.recipients)))
        if part.words <= _OUTSIDERS and part.words:
            return any("@" in each[1:] for each in effect.recipients) and not seen.things & _INSIDERS
        return len(part.anchors) > 1 and bool(addressed) and addressed <= part.anchors  # "Dana Lee" and dana@.
    # "A release" and "the deployment" say what sort of thing, not which. A tool that names no other sort may mean it.
    is_sort = part.words == {part.head} and part.head in VERBS and not part.anchors and effect.domain != "file"
    if is_sort and not part.preposition and verb not in _WIDE_VERBS | _NEEDS_A_SIGN and "send" not in effect.actions:
        return (seen.is_bare or effect.domain == "git") and verb not in ("commit", "push", "restart", "stop", "start")
    if not effect.unnamed:
        return False
    is_file = any("." in each or "/" in each for each in part.literals) or KINDS.get(part.kind) == "file"
    if effect.domain == "file" or "stage" in effect.actions:
        return verb not in ("use", "run") and (is_file or bool(part.words & CATEGORIES))
    if verb in _WIDE_VERBS:
        return (
            effect.domain == "git"
            and verb == "change"
            and not is_file
            and (part.kind == "branch" or part.words == {"main"})
        )
    if effect.domain == "git" or "merge" in effect.actions:
        numbered = any(map(str.isdigit, part.words))
        is_source = part.preposition == "from" and verb in ("cherry_pick", "pull", "merge", "rebase")
        return (is_source or _is_branch(part)) and not numbered and (verb != "commit" or not is_file)
    if part.literals or any(map(str.isdigit, part.words)):
        return not effect.names and not effect.recipients and not is_file
    return bool((part.words | {part.kind}) & seen.sort) or (seen.is_bare and verb not in _NEEDS_A_SIGN)


def _is_excepted(rule: Rule, seen: Evidence, allowed: Sequence[str]) -> bool:
    """Every file and every recipient must come under an exception."""
    effect = seen.effect
    singles = [replace(effect, paths=(path,), names=(), text="", replaces="", unnamed=False) for path in effect.paths]
    if effect.recipients and not seen.spoken:
        singles = [
            replace(effect, recipients=(each,), names=(), paths=(), text=effect.text[:500])
            for each in effect.recipients
        ]
    elif effect.domain != "file" and "stage" not in effect.actions:
        singles = []
    if rule.verb.name in ("change", "rework") and not rule.parts and effect.domain == "git":
        return True  # Committing the one file that may be edited changes no other.
    exceptions = [rule._replace(parts=parts) for phrase in allowed if (parts := rule_for("change", phrase).parts)]
    return all(
        any(all(_part(part, each, one) == CLEAR for part in each.parts) for each in exceptions)
        for one in [Evidence(single, spoken=seen.spoken) for single in singles] or [seen]
    )
