"""The install policy: what a replay must show before a card goes live."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from agentguard.errors import InputError, suggest
from agentguard.support.files import decode, read_bytes, sha256
from agentguard.support.parsing import Strict, locate_field, parse_yaml, validate
from agentguard.workspace import SHIPPED, Workspace

_Count = Annotated[int, Field(ge=0)] | None
_POLICY = Path("replay", "policy.yaml")


class Rules(Strict):
    max_fires_per_day: Annotated[float, Field(ge=0)] | None = None
    max_machine_fires: _Count = None
    min_precision: Annotated[float, Field(ge=0, le=1)] | None = None
    min_labels: _Count = None
    min_days: _Count = None
    min_helpful: _Count = None


class _File(Rules):
    format: Literal[1] = 1
    cards: dict[str, Rules] | None = None


class Policy:
    """A policy file. A rule that it leaves out keeps its shipped value."""

    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        self.path = path
        self.hash = sha256(data)
        self._text = decode(data, path)
        self._file = validate(_File, parse_yaml(self._text, path) or {}, path, text=self._text)
        for blank in re.finditer(r"(?m)^ *(m(?:ax|in)_\w+):[ \t]*(#.*)?$(?!\s*[\d.])", self._text):
            line = self._text.count("\n", 0, blank.start()) + 1
            raise InputError(f"{path}:{line}: {blank[1]}: give a number, or null to turn the rule off")
        self._shipped = None if path == SHIPPED / _POLICY else Policy(SHIPPED / _POLICY)

    @classmethod
    def of(cls, workspace: Workspace, path: Path | None = None) -> Self:
        own = workspace.root / _POLICY
        return cls(path or (own if own.exists() else SHIPPED / _POLICY))

    def check_names(self, known: Iterable[str]) -> None:
        """Rules under a misspelt name would be silently dead."""
        names = set(known)
        for name in sorted((self._file.cards or {}).keys() - names):
            where = locate_field(self.path, ["cards", name], self._text)
            raise InputError(f"{where}: no card or trigger has this name. {suggest(name, names)}")

    def rules(self, *names: str) -> Rules:
        """The rules for a card that goes by these names. Those under a later name win."""
        rules = self._shipped.rules(*names) if self._shipped else Rules()
        cards = self._file.cards or {}
        for layer in (self._file, *(cards[name] for name in names if name in cards)):
            given = layer.model_fields_set & Rules.model_fields.keys()
            rules = rules.model_copy(update={field: getattr(layer, field) for field in given})
        return rules
