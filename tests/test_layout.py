"""Promises about the code itself."""

import ast
import importlib
from collections import defaultdict

import pytest

from agentguard._moved import MOVED
from tests.paths import ROOT


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_released_path_that_moved_gives_the_same_module(old, new):
    assert importlib.import_module(old) is importlib.import_module(new)


def test_the_released_names_in_a_moved_module_still_work(tmp_path):
    from agentguard.storage import decode, read_text

    (tmp_path / "note.txt").write_bytes(b"caf\xc3\xa9\r\n")
    assert read_text(tmp_path / "note.txt") == decode(b"caf\xc3\xa9\n", "note.txt") == "café\n"


def test_no_type_name_is_defined_twice():
    files = defaultdict(list)
    for path in (ROOT / "agentguard").rglob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(path.name)
            elif isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
                files[node.target.id.lstrip("_")].append(path.name)
    assert {name: where for name, where in files.items() if len(where) > 1} == {}
