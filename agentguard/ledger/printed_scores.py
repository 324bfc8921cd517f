"""Reads the scores that a user's own evaluator command prints, one JSON object a line."""

from dataclasses import dataclass
from typing import Self

from pydantic import ConfigDict, FiniteFloat

from agentguard.support.files import decode
from agentguard.support.parsing import Strict, Version, parse_json, validate


class _ScoreLine(Strict):
    model_config = ConfigDict(extra="ignore")

    item: Version
    score: bool | FiniteFloat
    input: str = ""
    task_version: Version = ""


@dataclass(frozen=True)
class PrintedScores:
    """What one run of the command printed.

    Attributes:
        scores: By item, the mean of its scores.
        inputs: By item, the `input` on its first line.
        task_versions: Every `task_version` that a line gave. A line that gave none counts as "".
    """

    scores: dict[str, float]
    inputs: dict[str, str]
    task_versions: set[str]

    @classmethod
    def parse(cls, output: bytes) -> Self:
        """Reads the command's standard output, and ignores lines that do not begin with `{`.

        Raises:
            InputError: If a line that does is not a valid score.
        """
        by_item: dict[str, list[_ScoreLine]] = {}
        for number, text in enumerate(decode(output, "its output").split("\n"), 1):
            if text.lstrip().startswith("{"):
                where = f"line {number} of its output"
                line = validate(_ScoreLine, parse_json(text, where, one_line=True), where)
                by_item.setdefault(line.item, []).append(line)
        return cls(
            scores={item: sum(line.score / len(lines) for line in lines) for item, lines in by_item.items()},
            inputs={item: lines[0].input for item, lines in by_item.items()},
            task_versions={line.task_version for lines in by_item.values() for line in lines},
        )
