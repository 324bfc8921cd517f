"""Turns a validated case into a draft advice card, which starts in shadow."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from agentguard.config.loader import Loader
from agentguard.errors import InputError
from agentguard.ledger.cases import Case, find_case
from agentguard.ledger.casework import refresh_cases
from agentguard.ledger.refusal import Refused
from agentguard.privacy import mask
from agentguard.receipts import Receipts, locate
from agentguard.support.files import sha256, write_atomic
from agentguard.workspace import SELF_PROTECTION, Workspace, checked_name
from agentguard.world import World

_DRAFT_VERSION = "0.1.0"


def consolidate(
    workspace: Workspace, id: str, *, phrases: Sequence[str] = (), trigger: str | None = None, name: str | None = None
) -> list[Path]:
    """Writes a card that reminds the model of a case. Give either `phrases` or `trigger`.

    Args:
        workspace: The workspace.
        id: The id of a validated case.
        phrases: The operator's words on which the card fires. A new trigger is written for them.
        trigger: An existing trigger, as NAME@VERSION.
        name: The card's name. By default, the case's id.

    Returns:
        The new files, with the card last.
    """
    case = find_case(refresh_cases(workspace), id)
    if case.status != "validated":
        raise Refused(
            f"{id} is {case.status}, and only a validated case becomes a card. Next: agentguard ledger validate {id}"
        )
    if bool(phrases) == bool(trigger) or not all(phrase.strip() for phrase in phrases):
        raise InputError("say when the card applies, with either --when PHRASE or --trigger NAME@VERSION")
    name = checked_name(name or id.replace("-", "_"))
    files: dict[Path, str] = {}
    if trigger:
        Loader(workspace, World(workspace.root)).trigger(trigger)  # Raises if there is no such trigger.
    else:
        trigger = f"{name}@{_DRAFT_VERSION}"
        files[workspace.triggers / f"{trigger}.yaml"] = _trigger_text(name, phrases)
    files[workspace.cards / f"{name}.md"] = _card_text(case, trigger)
    _write_draft(workspace, case, name, files)
    return list(files)


def _write_draft(workspace: Workspace, case: Case, name: str, files: dict[Path, str]) -> None:
    receipts = Receipts(workspace)
    with receipts.writing():
        # A switch left over from a former card of this name would put the draft straight in force.
        if workspace.backend.read("switches", name) is not None:
            raise InputError(f"{workspace.backend.where('switches', name)} exists already. Choose another --name.")
        for path in files:
            if path.exists():
                raise InputError(f"{path} exists already. Choose another --name.")
        if name in (*workspace.card_names(), SELF_PROTECTION):
            raise InputError(f"{name} exists already. Choose another --name.")
        contents = {path: text.encode(errors="replace") for path, text in files.items()}
        hashes = {locate(workspace, path): sha256(content) for path, content in contents.items()}
        receipts.append("consolidation", {"case": case.id, "card": name, "files": hashes})
        for path, content in contents.items():
            write_atomic(path, content)


def _trigger_text(name: str, phrases: Sequence[str]) -> str:
    terms = {phrase: _phrase_pattern(phrase) for phrase in phrases}
    return _yaml({"format": 1, "name": name, "version": _DRAFT_VERSION, "authors": ["operator"], "terms": terms})


def _card_text(case: Case, trigger: str) -> str:
    front_matter = {
        "format": 1,
        "kind": "advice",
        "version": _DRAFT_VERSION,
        "default_mode": "shadow",
        "options": {"trigger": trigger},
    }
    signals = "".join(f"- {signal}\n" for signal in case.public["anti_signals"])
    body = (
        f"This has gone wrong before: {case.public['problem_class']}\n\n"
        f"What mended it: {case.public['repair']}\n\n"
        f"Signs that it is happening again:\n{signals}"
    )
    return f"---\n# A draft, from {case.id}.\n{_yaml(front_matter)}---\n{mask(body)}"


def _phrase_pattern(phrase: str) -> str:
    """A regular expression that matches the phrase literally, as whole words, with any spacing."""
    phrase = phrase.strip()
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    if re.fullmatch(r"\w", phrase[0], re.ASCII):
        pattern = r"\b" + pattern
    if re.fullmatch(r"\w", phrase[-1], re.ASCII):
        pattern += r"\b"
    return pattern


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)
