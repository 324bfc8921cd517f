"""Turns a validated case into a draft card, which starts in shadow."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from agentguard.config.loader import Loader
from agentguard.errors import InputError
from agentguard.ledger.cases import find_case
from agentguard.ledger.casework import settle
from agentguard.ledger.edits import Refused
from agentguard.privacy import mask
from agentguard.receipts import Receipts, locate
from agentguard.support.files import sha256, write_atomic
from agentguard.workspace import SELF_PROTECTION, Workspace, checked_name
from agentguard.world import World


def consolidate(
    workspace: Workspace, id: str, *, phrases: Sequence[str] = (), trigger: str | None = None, name: str | None = None
) -> list[Path]:
    """Writes an advice card, and a trigger for it if `phrases` are given. Returns the new files, the card last."""
    case = find_case(settle(workspace), id)
    if case.status != "validated":
        raise Refused(
            f"{id} is {case.status}, and only a validated case becomes a card. Next: agentguard ledger validate {id}"
        )
    if bool(phrases) == bool(trigger) or not all(phrase.strip() for phrase in phrases):
        raise InputError("say when the card applies, with either --when PHRASE or --trigger NAME@VERSION")
    name = checked_name(name or id.replace("-", "_"))
    files: dict[Path, str] = {}
    if trigger:
        Loader(workspace, World(workspace.root)).trigger(trigger)
    else:
        trigger = f"{name}@0.1.0"
        terms = {phrase: _pattern(phrase) for phrase in phrases}
        spec = {"format": 1, "name": name, "version": "0.1.0", "authors": ["operator"], "terms": terms}
        files[workspace.triggers / f"{trigger}.yaml"] = _yaml(spec)
    front = {
        "format": 1,
        "kind": "advice",
        "version": "0.1.0",
        "default_mode": "shadow",
        "options": {"trigger": trigger},
    }
    signals = "".join(f"- {signal}\n" for signal in case.public["anti_signals"])
    body = (
        f"This has gone wrong before: {case.public['problem_class']}\n\n"
        f"What mended it: {case.public['repair']}\n\n"
        f"Signs that it is happening again:\n{signals}"
    )
    card = workspace.cards / f"{name}.md"
    files[card] = f"---\n# A draft, from {id}.\n{_yaml(front)}---\n{mask(body)}"

    receipts = Receipts(workspace)
    with receipts.writing():
        # A switch left over from a former card of this name would put the draft straight in force.
        taken = [path for path in (*files, workspace.switch_path(name)) if path.exists()]
        if taken or name in (*workspace.card_paths(), SELF_PROTECTION):
            raise InputError(f"{taken[0] if taken else name} exists already. Choose another --name.")
        contents = {path: text.encode(errors="replace") for path, text in files.items()}
        hashes = {locate(workspace, path): sha256(content) for path, content in contents.items()}
        receipts.append("consolidation", {"case": id, "card": name, "files": hashes})
        for path, content in contents.items():
            write_atomic(path, content)
    return list(files)


def _pattern(phrase: str) -> str:
    """The phrase as whole words, taken literally."""
    start, end = (
        r"\b" if re.fullmatch(r"\w", edge, re.ASCII) else "" for edge in (phrase.strip()[0], phrase.strip()[-1])
    )
    return start + r"\s+".join(map(re.escape, phrase.split())) + end


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)
