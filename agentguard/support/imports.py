"""Loads the user's own code, named as `module:name` or `file.py:name`."""

import importlib
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from agentguard.errors import InputError, suggest
from agentguard.support.files import read_bytes, sha256


def import_object(reference: str, folder: Path) -> Any:
    """The object that `package.module:name` or `file.py:name` names. A file is relative to `folder`."""
    source, _, name = reference.rpartition(":")
    if not source:
        raise InputError(f"{reference!r} should look like module:name or file.py:name")
    try:
        module = import_file(folder / source) if source.endswith(".py") else importlib.import_module(source)
    except Exception as error:
        raise InputError(f"cannot import {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise InputError(f"{source} has no {name!r}. {suggest(name, (n for n in vars(module) if n[0] != '_'))}")
    return getattr(module, name)


def import_program_object(reference: str) -> Any:
    """As `import_object`, for a whole application: it may import the modules beside it, and may print."""
    source = reference.rpartition(":")[0]
    folder = os.path.dirname(source) if source.endswith(".py") else os.getcwd()
    if folder not in sys.path:
        sys.path.append(folder)
    with redirect_stdout(sys.stderr):  # Standard output may have to hold one JSON value.
        return import_object(reference, Path())


def import_file(path: Path) -> Any:
    """Runs a Python file as a module, once for each version of its bytes, and returns the module."""
    code = read_bytes(path)
    name = f"_agentguard_user_{sha256(os.fsencode(path) + code)[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = str(path)
        try:
            exec(compile(code, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
