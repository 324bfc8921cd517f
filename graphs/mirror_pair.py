"""Mirror Pair: an executor proposes one edit, and an observer in a clean context reviews it.

The executor only makes repairs that have receipts and that `agentguard rollback` undoes. The rest is escalated, as a
blocked case. What it may touch and how it is scored are set by whoever runs the graph, and never by the input:

    AGENTGUARD_SCOPE      globs in the workspace, with commas between them
    AGENTGUARD_EVALUATOR  a command, as for `agentguard change evaluate --command`

    python graphs/mirror_pair.py prompts/support.md "Replies must cite the policy." bad-run.txt
"""

import argparse
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from typing_extensions import TypedDict

from agentguard.cli.common import say
from agentguard.errors import InputError
from agentguard.ledger import casework, commands, decisions, installs, observer
from agentguard.ledger.cases import Case, load_cases
from agentguard.ledger.changes import Target
from agentguard.ledger.edits import substitute
from agentguard.ledger.evaluators import OwnCommand
from agentguard.ledger.observer import Model
from agentguard.ledger.proposals import Failure, propose
from agentguard.ledger.targets import find_target
from agentguard.models import Ollama
from agentguard.privacy import mask
from agentguard.receipts import Receipts, locate
from agentguard.support.files import decode, read_text
from agentguard.workspace import Workspace

ROUNDS = 2  # How many edits the executor may try before the case goes to the operator.

RULES = """You repair one text file with one small edit. Answer in JSON, with one action.
add: "new" is a line to add at the end.
replace: "old" is text that occurs exactly once in the file, and "new" replaces it.
escalate: one edit to this file cannot mend the problem, and "new" says why."""

TEXT = {"type": "string", "maxLength": 1000}
EDIT = {
    "type": "object",
    "properties": {"action": {"enum": ["add", "replace", "escalate"]}, "new": TEXT, "old": TEXT},
    "required": ["action", "new"],
}


class RepairRequest(TypedDict):
    """The graph's input."""

    task: str  # What the repair should achieve.
    file: str  # Relative to the workspace.
    failure: str  # The input that failed, as it was.


class Repair(RepairRequest, total=False):
    """The graph's state and output."""

    case: str  # The id of the case in the ledger.
    change: str  # The id of the latest change.
    rounds: int  # How many edits were tried.
    decision: str  # The observer's.
    reason: str  # Why the observer decided so, or why the case was escalated.
    outcome: Literal["", "installed", "escalated"]


class Pair:
    """The graph's nodes. They are plain functions, which LangGraph runs off the event loop.

    Args:
        workspace: The workspace's folder. By default AGENTGUARD_WORKSPACE, or else the current folder.
        scope: Globs of the files that may be edited. By default, AGENTGUARD_SCOPE.
        evaluator: The command that scores an edit. By default, AGENTGUARD_EVALUATOR.
        executor: The model that proposes edits. By default, Ollama.
        reviewer: The model that reviews them. By default, Ollama.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        scope: Sequence[str] = (),
        evaluator: str | None = None,
        executor: Model | None = None,
        reviewer: Model | None = None,
    ) -> None:
        self._root = workspace
        self._scope = scope or [glob.strip() for glob in os.environ.get("AGENTGUARD_SCOPE", "").split(",") if glob]
        self._evaluator = evaluator or os.environ.get("AGENTGUARD_EVALUATOR", "")
        self._executor = executor
        self._reviewer = reviewer

    def detect(self, state: Repair) -> dict[str, Any]:
        """Opens a case, with the failure as its evidence."""
        if not self._scope or not self._evaluator:
            raise InputError("set AGENTGUARD_SCOPE (the files that may change) and AGENTGUARD_EVALUATOR (a command)")
        workspace = Workspace(self._root)
        with Receipts(workspace).writing():
            case = casework.new_case(workspace, "")
            case = casework.correct(workspace, case, {"problem_class": state["task"]}, scope=self._scope)
            case = casework.save(workspace, case, {"failure": state["failure"].encode(errors="replace")})
        return {"case": case.id, "change": "", "rounds": 0, "decision": "", "reason": "", "outcome": ""}

    def executor(self, state: Repair) -> dict[str, Any]:
        """Asks the model for one edit, and proposes and evaluates it. The live file is not touched here."""
        workspace = Workspace(self._root)
        target = self._permitted_target(workspace, workspace.root / state["file"])
        candidate = self._ask_for_edit(state, target.live(workspace), target.path)
        failure = Failure(state["failure"].encode(errors="replace"), run=state["case"])
        change = propose(workspace, target, candidate, failure)
        change = decisions.evaluate(workspace, change, OwnCommand(self._evaluator))
        # Only this round's edit is the repair. Earlier ones stay in the ledger and in the case's history.
        case = replace(self._case(state), changes=[change.id])
        casework.save(workspace, case.stating(repair=f"One {change.edit.operation} in {Path(target.path).name}."))
        result = {"change": change.id, "rounds": state["rounds"] + 1}
        if change.decision != "accept":
            return result | _escalation(f"the decision is {change.decision}: {change.need('decision').data['reason']}")
        return result

    def observer(self, state: Repair) -> dict[str, Any]:
        """Has the edit reviewed by a model that has seen none of the executor's conversation."""
        review, _ = observer.observe(Workspace(self._root), state["case"], self._reviewer)
        result = {"decision": review.decision, "reason": review.reason}
        if review.decision == "pass" or (review.decision == "prompt_adjust" and state["rounds"] < ROUNDS):
            return result
        return result | _escalation(f"the observer said {review.decision}: {review.reason}")

    def install(self, state: Repair) -> dict[str, Any]:
        """Writes the edit to the live file."""
        installs.install(Workspace(self._root), state["change"])
        return {"outcome": "installed"}

    def escalate(self, state: Repair) -> dict[str, Any]:
        """Leaves the case blocked, for the operator."""
        case = replace(self._case(state).stating(status="blocked"), reviewed=state["reason"])
        casework.save(Workspace(self._root), case)
        return {}

    def _permitted_target(self, workspace: Workspace, file: Path) -> Target:
        path = locate(workspace, file)
        if not observer.in_scope(path, self._scope):
            raise InputError(f"{path} is outside the scope")
        target = find_target(workspace, str(file))
        if target.kind != "file" or path.partition("/")[0] in ("cards", "triggers", "replay"):
            raise InputError(f"{path} belongs to the guards, which only the operator may change")
        if path in (locate(workspace, Path(word)) for word in commands.split(self._evaluator)):
            raise InputError(f"{path} is part of the evaluator, which only the operator may change")
        return target

    def _ask_for_edit(self, state: Repair, live: bytes | None, path: str) -> bytes:
        """Returns the file's contents with the model's edit made."""
        request = {
            "task": state["task"],
            "failure": state["failure"],
            "file": decode(live or b"", path),
            "review_of_your_last_edit": state["reason"],
        }
        text = mask(json.dumps(request, ensure_ascii=False))
        if len(text) > observer.MAX_PACKET_CHARS:
            raise InputError("the file and the failure are too long to show to a model")
        model = self._executor or Ollama()
        reply = model.chat([{"role": "system", "content": RULES}, {"role": "user", "content": text}], schema=EDIT)
        match observer.answer_of(reply):
            case {"action": "add", "new": str(new)}:
                return substitute(live, "", new, path)
            case {"action": "replace", "old": str(old), "new": str(new)}:
                return substitute(live, old, new, path)
            case {"action": "escalate", "new": str(why)}:
                raise InputError(f"the executor asks for help: {why}")
            case _:
                raise InputError("the executor gave no valid edit")

    def _case(self, state: Repair) -> Case:
        return load_cases(Workspace(self._root))[state["case"]]


def _escalation(reason: str) -> dict[str, Any]:
    return {"outcome": "escalated", "reason": mask(reason)}


def _or_escalate(node: Callable[[Repair], dict[str, Any]]) -> Any:
    """Wraps a node so that an InputError, such as a refusal, a bad edit or a dead server, escalates the case."""

    def run(state: Repair) -> dict[str, Any]:
        try:
            return node(state)
        except InputError as error:
            return _escalation(str(error))

    return run


def _after_executor(state: Repair) -> str:
    return "escalate" if state["outcome"] == "escalated" else "observer"


def _after_observer(state: Repair) -> str:
    if state["outcome"] == "escalated":
        return "escalate"
    if state["decision"] == "pass":
        return "install"
    return "executor"


def _after_install(state: Repair) -> str:
    return "escalate" if state["outcome"] == "escalated" else END


def build(pair: Pair) -> CompiledStateGraph[Repair, None, RepairRequest, Repair]:
    """Wires the pair's nodes into a graph, which takes a `RepairRequest` and gives a `Repair`."""
    builder = StateGraph(Repair, input_schema=RepairRequest, output_schema=Repair)
    builder.add_node("detect", pair.detect)
    for name, node in {"executor": pair.executor, "observer": pair.observer, "install": pair.install}.items():
        builder.add_node(name, _or_escalate(node), input_schema=Repair)
    builder.add_node("escalate", pair.escalate)
    builder.add_edge(START, "detect")
    builder.add_edge("detect", "executor")
    builder.add_conditional_edges("executor", _after_executor, ["observer", "escalate"])
    builder.add_conditional_edges("observer", _after_observer, ["install", "executor", "escalate"])
    builder.add_conditional_edges("install", _after_install, [END, "escalate"])
    builder.add_edge("escalate", END)
    return builder.compile(name="mirror_pair")


graph = build(Pair())


def main() -> int:
    """Repairs one file from the command line. Returns 0 if the edit was installed, and 1 if it was escalated."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", help="the prompt or skill file to repair, relative to the workspace")
    parser.add_argument("task", help="what the repair should achieve")
    parser.add_argument("failure", type=Path, help="a file with the input that failed")
    args = parser.parse_args()
    try:
        result = graph.invoke({"task": args.task, "file": args.file, "failure": read_text(args.failure)})
    except InputError as error:
        parser.error(str(error))
    say(f"{result['case']}: {result['outcome']}. {result['reason']}\nNext: agentguard ledger cases {result['case']}")
    return int(result["outcome"] != "installed")


if __name__ == "__main__":
    sys.exit(main())
