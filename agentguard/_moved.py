"""Keeps released module paths importable after their code has moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each released path, and where its code is now.
MOVED = {
    "agentguard.storage": "agentguard.support.files",
}


class MovedModules:
    """An import hook that answers an old path with the module at the new one."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """Claims the paths in `MOVED`, and no others."""
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leaves it to Python to make a placeholder."""

    def exec_module(self, placeholder: ModuleType) -> None:
        """Swaps the placeholder for the real module, so that both paths give the same objects."""
        sys.modules[placeholder.__name__] = import_module(MOVED[placeholder.__name__])
