import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agentguard import InputError
from agentguard.archives import read
from agentguard.archives.formats import index_table
from agentguard.config.machinery import Machinery
from agentguard.events import to_iso
from agentguard.replay import Subject, replay
from agentguard.replay.run import prefilter, scheduling, tasks
from agentguard.workspace import Workspace

START = 1_790_000_000
PUSH = [{"id": "c", "name": "bash", "args": {"command": "git push origin main"}}]
OLD, TIGHT = Subject("challenge_card", "challenge@1.0.0"), Subject("challenge_card", "challenge@1.1.0")
SUBJECTS = ["constraint_lock", "challenge_card", OLD, TIGHT]


def message(role, content="", second=None, **more):
    time = {} if second is None else {"time": to_iso(START + second)}
    return {"session": "s", "role": role, "content": content} | time | more


def save(path, messages):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in messages))
    return path


def own_card(workspace, code):
    save(workspace / "cards/own.py", ["from agentguard import *\nclass Own:", code])
    save(workspace / "cards/own.md", ["---\nkind: own.py:Own\n---"])


def actions(result):
    return [fire.action for fire in result.outcomes[0].fires]


def facts(result):
    fires = [[(fire, result.event(fire)) for fire in outcome.fires] for outcome in result.outcomes]
    return fires, result.messages, result.by_day, result.sessions, result.tool_calls, result.first, result.last


@pytest.fixture
def traffic(tmp_path):
    """Sessions that interleave, in files that overlap and whose names run against time."""
    dice = random.Random(1)
    said = ["Never push to main.", "You can push to main now.", "That's wrong.", "[cron:x] actually", "[DATA x] ok"]
    messages = []
    for number in range(600):
        more = {"session": f"s{min(dice.randrange(30), 9)}", "id": f"m{number}", "second": number * 900}
        call = dice.random() < 0.4
        messages.append(
            message("assistant", tool_calls=PUSH, **more) if call else message("user", dice.choice(said), **more)
        )
    unnamed = [message("user", "You're wrong", 7, session="u")] * 100 + [message("user", "Wrong.", session="v")] * 100
    save(tmp_path / "logs/a.jsonl", [*messages[300:500], "{broken", *messages[500:]])
    save(tmp_path / "logs/b.jsonl", messages[:350])
    save(tmp_path / "logs/c.jsonl", unnamed)
    return tmp_path / "logs"


def cut_small(monkeypatch):
    monkeypatch.setattr(tasks, "TASK_BYTES", 4_000)
    monkeypatch.setattr(tasks, "TASK_ROWS", 90)
    monkeypatch.setattr(scheduling, "SESSION_BYTES", 2_000)


@pytest.mark.parametrize("jobs", [1, 3])
def test_output_is_the_same_however_the_work_is_cut_and_shared(traffic, monkeypatch, jobs):
    whole = replay([traffic], SUBJECTS, jobs=1)
    assert {"lock", "block", "release"} <= set(actions(whole)) and all(each.fires for each in whole.outcomes)
    assert (sum(whole.messages.values()), whole.duplicates, whole.damaged[0].line) == (800, 50, 201)
    cut_small(monkeypatch)
    steps = []
    shared = replay([traffic], SUBJECTS, jobs=jobs, progress=lambda *step: steps.append(step))
    assert facts(shared) == facts(whole) and shared.damaged == whole.damaged
    assert len(steps) > 20 and steps[-1][1] == steps[-1][2]


def test_a_two_worker_dask_cluster_gives_the_same_output(traffic, monkeypatch):
    from distributed import LocalCluster

    alone = replay([traffic], SUBJECTS, jobs=1)
    cut_small(monkeypatch)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        assert facts(replay([traffic], SUBJECTS, scheduler=cluster.scheduler_address)) == facts(alone)
        with cluster.get_client() as client:
            assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("subjects", [[TIGHT], ["challenge_card"], SUBJECTS])
def test_an_index_gives_the_same_output_as_its_files(traffic, tmp_path, monkeypatch, subjects):
    with closing(sqlite3.connect(tmp_path / "index")) as connection, connection:
        index_table.create(connection)
        index_table.add(connection, read([traffic]), "agent", Machinery(Workspace().machinery_paths()))
    cut_small(monkeypatch)
    for rules in ("{}", "markers: {mine: 'That'}"):  # The second differs from those that the index was made with.
        save(tmp_path / "triggers/machinery.yaml", [rules])
        first, second = (replay([each], subjects, workspace=tmp_path, jobs=1) for each in (tmp_path / "index", traffic))
        assert facts(first) == facts(second)


def test_the_short_cut_for_advice_cards_changes_no_fire(traffic, monkeypatch):
    quick = replay([traffic], SUBJECTS[1:])
    monkeypatch.setattr(prefilter, "_is_plain_advice", lambda card: False)
    assert facts(replay([traffic], SUBJECTS[1:])) == facts(quick)


def test_a_session_runs_in_order_of_time_across_files(tmp_path):
    save(
        tmp_path / "a.jsonl",
        [message("assistant", second=9, tool_calls=PUSH), message("assistant", session="other", tool_calls=PUSH)],
    )
    save(tmp_path / "b.jsonl", [message("user", "Never push to main.", 1)])
    assert actions(replay([tmp_path], ["constraint_lock"])) == ["lock", "block"]


def test_messages_before_the_period_build_memory_and_count_for_nothing(tmp_path):
    calls = [message("assistant", second=second, id=str(second), tool_calls=PUSH) for second in (5, 10, 20)]
    path = save(tmp_path / "a.jsonl", [message("user", "Never push to main.", 1), *calls, message("user", "when?")])
    result = replay([path], ["constraint_lock"], since=START + 10, until=START + 20, look_for=[("s", "5"), ("s", "10")])
    assert [(fire.action, fire.message) for fire in result.outcomes[0].fires] == [("block", "10")]
    assert (sum(result.messages.values()), result.tool_calls, result.found) == (1, 1, {("s", "10")})
    assert any("no time" in warning for warning in result.warnings)


def test_a_sub_agent_inherits_locks_and_cannot_lift_them(tmp_path):
    talk = [
        message("user", "Never push to main."),
        message("user", "You can push to main now.", subagent="helper"),
        message("assistant", subagent="helper", tool_calls=PUSH),
    ]
    assert actions(replay([save(tmp_path / "a.jsonl", talk)], ["constraint_lock"])) == ["lock", "block"]


def test_system_messages_are_counted_and_shown_to_no_guard(tmp_path):
    result = replay([save(tmp_path / "a.jsonl", [message("system", "Actually, that's wrong.")])], [OLD])
    assert (result.messages["machine"], actions(result)) == (1, [])


@pytest.mark.parametrize("agent", ["", "helper"])
@pytest.mark.parametrize(("second", "expected"), [(4, ["wait", "block"]), (6, ["wait"])])
def test_a_call_is_judged_again_only_if_a_refinement_comes_during_its_wait(tmp_path, second, expected, agent):
    own_card(
        tmp_path,
        """
    def check(self, event, memory):
        if isinstance(event, ToolCall):
            yield Verdict.wait("speech", seconds=5)
            if memory:
                yield Verdict.block("refined")
        elif event.refines:
            memory["refined"] = True""",
    )
    call = message("assistant", second=0, tool_calls=PUSH, subagent=agent)
    talk = [call, message("user", "no", second, refines="m0")]
    assert actions(replay([save(tmp_path / "a.jsonl", talk)], ["own"], workspace=tmp_path)) == expected


def test_a_look_up_is_reported_as_not_evaluated_and_nothing_is_written(tmp_path):
    own_card(
        tmp_path,
        """
    listens = {"call"}
    def __init__(self, world: World): self.world = world
    def check(self, event, memory): self.world.lookup("os:getcwd")""",
    )
    path = save(tmp_path / "a.jsonl", [message("assistant", second=second, tool_calls=PUSH) for second in range(3)])
    (outcome,) = replay([path], ["own"], workspace=tmp_path, since=START + 1).outcomes
    assert (outcome.fires, list(outcome.unevaluated.values())) == ([], [2])
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({"subjects": ["constraint_lok"]}, "Did you mean 'constraint_lock'"),
        ({"subjects": [Subject("constraint_lock", "challenge@1.1.0")]}, "takes no trigger"),
        ({"since": 5, "until": 4}, "not before its end"),
        ({"jobs": 0}, "at least 1"),
    ],
)
def test_bad_usage_is_explained(arguments, fault):
    with pytest.raises(InputError, match=fault):
        replay([save(Path("a.jsonl"), [message("user", "hi")])], **arguments)
