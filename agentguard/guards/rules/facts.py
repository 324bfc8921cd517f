"""The values of the variables that an expression reads."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from uuid import UUID

from agentguard.support import limits

if TYPE_CHECKING:
    from agentguard.effects import Effect

EFFECT_FIELDS = ("actions", "paths", "branches", "tables", "recipients", "amounts", "names", "options")
EARLIER_FIELDS = ("tool", "args", "result", "error")

_AS_THEY_ARE = frozenset({int, float, bool, type(None), bytes, timedelta})


def effect_facts(effects: Iterable["Effect"]) -> dict[str, list[Any]]:
    """All that a call does, as one list for each field."""
    found: dict[str, dict[Any, None]] = {field: {} for field in EFFECT_FIELDS if field != "amounts"}
    amounts = []
    for effect in effects:
        for field, values in found.items():
            given = getattr(effect, field)
            values.update(dict.fromkeys(sorted(given) if field == "actions" else given))
        if effect.amount is not None:
            amounts.append(float(effect.amount))
    return {field: list(values) for field, values in found.items()} | {"amounts": amounts}


def for_cel(value: Any, depth: int = 0) -> Any:
    """A copy that CEL can take. What it has no type for, such as a connection in a context, becomes null."""
    if type(value) in _AS_THEY_ARE or (type(value) is str and value.isascii()):
        return value
    if isinstance(value, Enum):
        return for_cel(value.value, depth)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair.
    if depth > limits.NESTING:
        return None
    if isinstance(value, Mapping):
        return {for_cel(str(key)): for_cel(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [for_cel(item, depth + 1) for item in value]
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, Decimal | int | float):
        return float(value)
    if isinstance(value, UUID | PurePath | date):
        return str(value)
    return None
