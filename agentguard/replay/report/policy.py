"""The install policy: what a replay must show before a card goes live."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from agentguard.config.cards import Card
from agentguard.config.code_record import recorded_cards
from agentguard.errors import InputError, suggest
from agentguard.replay.labels.accuracy import version_name
from agentguard.support.files import decode, read_bytes, sha256
from agentguard.support.parsing import FormatVersion, Strict, locate_field, parse_yaml, validate
from agentguard.triggers import Trigger
from agentguard.workspace import SHIPPED, Workspace

_Count = Annotated[int, Field(ge=0)] | None
_POLICY_FILE = Path("replay", "policy.yaml")
# A rule with nothing after its colon. YAML reads that as null, which would turn the rule off unnoticed.
_BLANK_RULE = re.compile(r"(?m)^ *(m(?:ax|in)_\w+):[ \t]*(#.*)?$(?!\s*[\d.])")


class PolicyRules(Strict):
    """The limits that one card is held to. None turns a rule off. docs/tuning.md defines each."""

    max_fires_per_day: Annotated[float, Field(ge=0)] | None = None
    max_stops_per_1000_calls: Annotated[float, Field(ge=0)] | None = None
    max_machine_fires: _Count = None
    min_precision: Annotated[float, Field(ge=0, le=1)] | None = None
    min_labels: _Count = None
    min_days: _Count = None
    min_helpful: _Count = None


class _PolicyFile(PolicyRules):
    format: FormatVersion = 1
    cards: dict[str, PolicyRules] | None = None


class Policy:
    """A policy file. A rule that it leaves out keeps its shipped value.

    Attributes:
        path: The file.
        hash: The SHA-256 of its bytes.

    Raises:
        InputError: If the file cannot be read or is not a valid policy.
    """

    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        self.path = path
        self.hash = sha256(data)
        self._text = decode(data, path)
        self._file = validate(_PolicyFile, parse_yaml(self._text, path) or {}, path, text=self._text)
        if blank := _BLANK_RULE.search(self._text):
            line = self._text.count("\n", 0, blank.start()) + 1
            raise InputError(f"{path}:{line}: {blank[1]}: give a number, or null to turn the limit off")
        self._shipped = None if path == SHIPPED / _POLICY_FILE else Policy(SHIPPED / _POLICY_FILE)

    def check_names(self, known: Iterable[str]) -> None:
        """Raises InputError if there are rules under a name that is not `known`, since they would never apply."""
        names = set(known)
        if unknown := (self._file.cards or {}).keys() - names:
            name = min(unknown)
            where = locate_field(self.path, ["cards", name], self._text)
            raise InputError(f"{where}: no card or trigger has this name. {suggest(name, names)}")

    def rules(self, *names: str) -> PolicyRules:
        """The rules for a card that goes by these names. Those under a later name win."""
        rules = self._shipped.rules(*names) if self._shipped else PolicyRules()
        by_name = self._file.cards or {}
        for layer in (self._file, *(by_name[name] for name in names if name in by_name)):
            rules = rules.model_copy(update=layer.model_dump(include=set(PolicyRules.model_fields), exclude_unset=True))
        return rules


def policy_names(card: Card, name: str) -> list[str]:
    """The names under which a policy may set rules for a card that is reported as `name`, the most general first."""
    if not card.trigger:
        return [name, card.name]
    return [card.trigger.name, card.name, name, version_name(card)]


def load_policy(workspace: Workspace, path: Path | None, replayed_names: Iterable[str]) -> Policy:
    """Loads the policy at `path`, or else the workspace's, or else the shipped one.

    Raises:
        InputError: If it is not valid, or has rules for a name that is neither in the workspace nor among
            `replayed_names`.
    """
    if path is None:
        own = workspace.root / _POLICY_FILE
        path = own if own.exists() else SHIPPED / _POLICY_FILE
    policy = Policy(path)
    policy.check_names(
        [*workspace.card_names(), *recorded_cards(workspace), *trigger_names(workspace), *replayed_names]
    )
    return policy


def trigger_names(workspace: Workspace) -> list[str]:
    """Every shipped and workspace trigger, as NAME@VERSION and as NAME."""
    versions = [path.stem for path in (SHIPPED / "triggers").glob("*@*.yaml")]
    for path in workspace.trigger_paths():
        with suppress(InputError):
            versions.append(Trigger(path).id)
    return [*versions, *(version.rpartition("@")[0] for version in versions)]
