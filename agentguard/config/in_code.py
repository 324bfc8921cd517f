"""Cards that a program gives to `Guards` in place of files."""

import inspect
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from agentguard.errors import InputError
from agentguard.support.files import sha256
from agentguard.workspace import GivenCard


def given_cards(cards: Mapping[str, Any] | None, rules: Sequence[Any] | None) -> dict[str, GivenCard]:
    """The `cards` and `rules` of `Guards`, by name. Raises `InputError` for what is no card."""
    if not isinstance(cards, Mapping | None):
        raise InputError('cards: give a dictionary from each card\'s name, as in {"spending": RefundLimit()}')
    given = dict(cards or {})
    if rules is not None and "rules" in given:
        raise InputError("rules= makes a card named 'rules', and cards= has one too. Give that one another name.")
    if rules is not None:
        given["rules"] = {"kind": "rules", "options": {"rules": rules}}
    return {name: _given_card(name, value) for name, value in given.items()}


def _given_card(name: str, value: Any) -> GivenCard:
    if isinstance(value, Mapping):
        front = plain_json(value, f"cards[{name!r}]")
        return GivenCard(front, sha256(json.dumps(front, sort_keys=True).encode()))
    if inspect.isclass(value):
        raise InputError(f"cards[{name!r}]: give an instance, as in {value.__name__}(), and not the class")
    if not callable(getattr(value, "check", None)):
        raise InputError(
            f"cards[{name!r}]: expected a guard with a check(event, memory) method, or a card's front matter as a "
            f"dictionary, and not {type(value).__name__}"
        )
    return GivenCard(value, _hash_of_guard(value))


def plain_json(value: Any, where: str) -> Any:
    """A copy of a Python value that holds only what a card's file could. `where` names it in an `InputError`."""

    def path_as_text(other: Any) -> Any:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, Mapping):
            return dict(other)
        raise InputError(f"{where}: a card's settings cannot hold a {type(other).__name__}")

    try:
        return msgspec.to_builtins(value, enc_hook=path_as_text, str_keys=True, order="deterministic")
    except TypeError as error:
        raise InputError(f"{where}: {error}") from None


def _hash_of_guard(guard: Any) -> str:
    """Stands in for the hash of a card's file. It is the same in every process, so it takes no object's address."""
    try:
        source = inspect.getsource(type(guard))
    except (OSError, TypeError):
        source = type(guard).__qualname__
    settings = {}
    for key in dir(guard):
        value = inspect.getattr_static(guard, key, None)
        if inspect.ismemberdescriptor(value):  # A slot.
            value = getattr(guard, key, None)
        if not key.startswith("_"):
            try:
                settings[key] = msgspec.to_builtins(value, order="deterministic", str_keys=True)
            except (TypeError, RecursionError):
                continue  # A connection or a function is no setting.
    return sha256(json.dumps([source, settings]).encode())
