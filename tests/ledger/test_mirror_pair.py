import asyncio
import threading

import pytest

from agentguard.ledger.cases import load_cases
from agentguard.models import ModelError
from graphs.mirror_pair import Pair, build

PASS = {"decision": "pass", "reason": "It does what was asked."}
ADJUST = {"decision": "prompt_adjust", "reason": "Say which source."}
EDIT = {"action": "add", "new": "Cite the source."}
TASK = {"task": "Replies must give a source.", "file": "SKILL.md", "failure": "Where is that from?"}


@pytest.fixture
def pair(skill, tmp_path):
    def make(executor, reviewer, scope=("*",)):
        return build(Pair(tmp_path, scope=scope, evaluator=skill.command, executor=executor, reviewer=reviewer))

    return make


def test_the_pair_adjusts_installs_and_can_be_undone(pair, scripted, skill, cli):
    executor, reviewer = scripted(EDIT | {"new": "Cite."}, EDIT), scripted(ADJUST, PASS)
    result = pair(executor, reviewer).invoke(TASK)
    assert (result["outcome"], result["change"]) == ("installed", "change-002")
    assert "Say which source." in executor.prompts[1][1]["content"]
    assert "Say which source." not in str(reviewer.prompts[1])
    assert skill.path.read_text() == "Answer briefly.\nCite the source.\n"
    assert cli("rollback", result["change"]).code == 0 and skill.path.read_text() == "Answer briefly.\n"


@pytest.mark.parametrize(
    ("file", "edits", "reviews", "reason"),
    [
        ("../elsewhere.md", [], [], "outside the scope"),
        ("cards/constraint_lock.md", [], [], "only the operator"),
        ("score.py", [], [], "only the operator"),
        ("state/constraint_lock.json", [], [], "not edited"),
        ("SKILL.md", [{"action": "escalate", "new": "It needs a migration."}], [], "needs a migration"),
        ("SKILL.md", ["nonsense"], [], "no valid edit"),
        ("SKILL.md", [EDIT | {"action": "replace", "old": "absent"}], [], "occurs 0 times"),
        ("SKILL.md", [EDIT | {"new": "Be kind."}], [], "within noise"),
        ("SKILL.md", [EDIT], [PASS | {"decision": "scope_creep"}], "scope_creep"),
        ("SKILL.md", [EDIT, EDIT], [ADJUST, ADJUST], "prompt_adjust"),
    ],
)
def test_the_pair_escalates_everything_else(pair, scripted, skill, space, file, edits, reviews, reason):
    result = pair(scripted(*edits), scripted(*reviews)).invoke(TASK | {"file": file})
    assert result["outcome"] == "escalated" and reason in result["reason"]
    assert load_cases(space)[result["case"]].status == "blocked" and skill.path.read_text() == "Answer briefly.\n"


def test_the_pair_works_off_the_event_loop_and_escalates_a_dead_server(pair, scripted):
    class Dead:
        def chat(self, messages, *, schema=None):
            raise ModelError(f"no answer, on the main thread: {threading.current_thread() is threading.main_thread()}")

    result = asyncio.run(pair(scripted(EDIT), Dead()).ainvoke(TASK))
    assert (result["outcome"], result["reason"]) == ("escalated", "no answer, on the main thread: False")
