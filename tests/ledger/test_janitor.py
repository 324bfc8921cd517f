import json

import pytest

from agentguard import Guards
from agentguard.errors import InputError
from agentguard.ledger.janitor import MAX_STEPS
from agentguard.ledger.tasks import read_tasks

BROKEN = "class Broken:\n    listens = {'operator'}\n    def check(self, event, memory):\n        raise KeyError('x')\n"


def test_every_source_is_grouped_by_repair_class_under_a_bounded_plan(case, skill, cli, chat, tmp_path, space):
    case.amend("--watch", "constraint_lock")
    case.validate()
    Guards(tmp_path).session("s").respond([{"role": "user", "content": "Never push to main."}], lambda prompt: "OK")
    for _ in range(3):
        chat.say("Go on.")
        assert chat.call("bash", command="agentguard off constraint_lock").blocked
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards/broken.py").write_text(BROKEN)
    chat.card("broken", "broken.py:Broken")
    chat.say("Hello")
    skill.propose()
    with pytest.raises(FileNotFoundError):
        chat.guards.consume("gone.md")
    with space.fire_log_path("broken").open("a") as log:
        log.write("junk\n")
    (tmp_path / "tasks.jsonl").write_text('{"id": 1, "due": "2020-01-01"}')
    scan = cli("ledger", "janitor", "--json").json
    assert {each["repair_class"]: each["subject"] for each in scan["findings"]} == {
        "damaged_record": "broken.jsonl",
        "guard_error": "broken",
        "anti_signal_fired": "case-001",
        "unreadable_file": "gone.md",
        "missing_receipt": "change-001",
        "overdue_task": "1",
        "repeated_stop": "self_protection",
    }
    assert len(scan["plan"]) == MAX_STEPS


def test_a_problem_that_comes_back_is_new_again(cli, tmp_path):
    for status, new in (("open", 1), ("open", 0), ("Done", 0), ("open", 1)):
        with (tmp_path / "tasks.jsonl").open("a") as file:
            print(json.dumps({"id": "a", "due": "2020-01-01", "status": status, "owner": "ops"}), file=file)
        assert cli("ledger", "janitor", "--json").json["new"] == new


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "a", "deu": "2020-01-01"}', "due: this key is required"),
        ('{"id": "a", "due": "01/02/2020"}', "not a time"),
        ("{", "not valid JSON"),
    ],
)
def test_a_task_that_cannot_be_read_is_an_error_and_never_on_time(tmp_path, line, cause):
    (tmp_path / "tasks.jsonl").write_text("\n" + line)
    with pytest.raises(InputError, match=f"tasks.jsonl:2.*{cause}"):
        read_tasks(tmp_path / "tasks.jsonl")
