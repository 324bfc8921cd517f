"""Packs the data folders into a wheel.

Hatch's force-include would copy them into an editable install too, where the copy hides the package.
"""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackData(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for folder in ("cards", "triggers", "replay", "graphs"):
                build_data["force_include"][folder] = f"agentguard/_shipped/{folder}"
