"""Writes the file of a learned trigger, and finds where to start when it learns again."""

import itertools
import math
import re
from collections.abc import Collection, Iterable
from copy import copy
from typing import Any

import yaml

from agentguard.config.loader import Loader
from agentguard.errors import InputError
from agentguard.semantic.fitting import Fit
from agentguard.support.files import digest, read_text
from agentguard.support.parsing import parse_yaml
from agentguard.triggers import Trigger
from agentguard.workspace import Workspace
from agentguard.world import World

_HASHES = 24  # Enough to know a set of labels again when most of it has been forgotten.


def was_fitted_to(trigger: Trigger, keys: Iterable[str]) -> bool:
    """Whether `learn` fitted the trigger's weights to the labels with these keys."""
    if trigger.meaning is None:
        return False
    return not set(trigger.meaning.learned.fitted_to.split()).isdisjoint(map(digest, keys))


def starting_point(trigger: Trigger, keys: Collection[str], workspace: Workspace) -> Trigger:
    """The trigger, without the weights that it has from the labels with these keys.

    Those weights know the answers, so nothing that was added to them could be cross-validated.

    Raises:
        InputError: If the trigger that those were added to cannot be loaded.
    """
    if not (trigger.meaning and was_fitted_to(trigger, keys)):
        return trigger
    start = copy(trigger)
    start.meaning = None
    if builds_on := trigger.meaning.learned.builds_on:
        try:
            base = Loader(workspace, World(workspace.root, live=False)).trigger(builds_on)
        except InputError as error:
            raise InputError(f"{trigger.path}: to learn again it needs {builds_on} in triggers/, but {error}") from None
        if not was_fitted_to(base, keys):
            start.meaning = base.meaning
    return start


def learned_file(trigger: Trigger, encoder: str, fitted: Fit, labelled: Iterable[str] = (), **changes: str) -> str:
    """The YAML of a trigger with a fit added. It holds no message.

    Args:
        trigger: What the fit adds to.
        encoder: The name of the encoder that it was fitted to.
        fitted: The fit.
        labelled: The keys of the labels behind it.
        changes: New values for keys of the file, such as `version`.
    """
    learned: dict[str, Any] = {"encoder": encoder}
    hashes = sorted(map(digest, labelled))[:_HASHES]
    weights, bias = fitted.weights * trigger.threshold, fitted.bias * trigger.threshold
    if trigger.meaning and trigger.meaning.learned.encoder == encoder:
        weights, bias = weights + trigger.meaning.learned.weights, bias + trigger.meaning.learned.bias
        learned["builds_on"] = trigger.meaning.source
        hashes += trigger.meaning.learned.fitted_to.split()
    if hashes:
        learned["fitted_to"] = " ".join(hashes)
    keys = parse_yaml(read_text(trigger.path), trigger.path) | changes
    keys.pop("learned", None)
    learned |= {"bias": round(bias, 4), "weights": " ".join(f"{each:.4g}" for each in weights)}
    return (
        f"# Learned from {trigger.id}, whose terms it keeps.\n"
        + yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=math.inf)
        + yaml.safe_dump({"learned": learned}, sort_keys=False, width=110)
    )


def next_version(trigger: Trigger, taken: Collection[str]) -> str:
    """The next minor version, as 1.1.0 is after 1.0.0, whose `NAME@VERSION` is not taken."""
    found = re.match(r"(\d*)\.?(\d*)", trigger.id.partition("@")[2])
    major, minor = (int(part or 0) for part in found.groups()) if found else (0, 0)
    versions = (f"{major}.{number}.0" for number in itertools.count(minor + 1))
    return next(version for version in versions if f"{trigger.name}@{version}" not in taken)
