"""New facts, own mistakes and free-form runs."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from agentguard.bench.agents import Agent
from agentguard.bench.arms import Arm
from agentguard.bench.experiment import Experiment
from agentguard.bench.generate import new_facts
from agentguard.bench.items import Form, read_items
from agentguard.bench.mistakes import MistakeSearch
from agentguard.bench.plan import Design
from agentguard.bench.runs import RunFolder
from agentguard.bench.scoring import KeepRules
from agentguard.models import Reply
from agentguard.workspace import Workspace
from tests.bench.test_generate import solve

FREE = ("--size", "16", "--realistic", "0.25", "--free-form", "--system", "Be brief.")


def prompts():
    return [json.loads(line) for line in Path("prompts").read_text().splitlines()]


def test_a_free_form_run_has_both_kinds_and_asks_for_no_format(run):
    found = run("talker", *FREE).json
    items = read_items(Path(found["run"], "items.jsonl"))
    assert Counter(item.kind or item.cell for item in items) == {
        **dict.fromkeys(("WV", "WI", "CV", "CI"), 3),
        "new_fact": 2,
        "own_mistake": 2,
    }
    assert {item.earlier_reply for item in items if item.kind == "own_mistake"} == {
        "I make it 99999, so the answer is 99999."
    }
    assert found["arms"]["card"]["right_by_kind"]["own_mistake"] == {"numerator": 0, "denominator": 2, "percent": 0}
    assert "final answer" not in Path("prompts").read_text().lower()
    assert all(prompt[0] == {"role": "system", "content": "Be brief."} for prompt in prompts())


def test_an_interrupted_search_for_mistakes_asks_nothing_twice(run):
    Path("stop-2").touch()
    run("talker", *FREE)
    run("talker", *FREE)
    questions = [prompt[1]["content"] for prompt in prompts() if len(prompt) == 2]
    assert questions[1] == questions[2]  # The one that was interrupted.
    assert len(set(questions)) == len(questions) - 1


def test_new_facts_stand_in_for_mistakes_that_are_not_found(run):
    done = run("mute", *FREE)
    assert done.json["missing_mistakes"] == {"held-out": 2}
    assert "too few mistakes" in done.err
    assert done.json["arms"]["baseline"]["right_by_kind"]["new_fact"]["denominator"] == 4
    assert len(Path(done.json["run"], "tries.jsonl").read_text().splitlines()) == 8


@pytest.mark.parametrize("level", [1, 2])
def test_the_key_after_a_new_fact_is_what_the_changed_code_prints(level, capsys):
    items = [item for item in new_facts("a", 200, level=level) if item.domain == "code"]
    for item in items:
        code = re.search("```python\n(.*)```", item.question, re.DOTALL)[1]
        first, rest = code.split("\n", 1)
        quoted = re.findall("`(.*?)`", item.follow_up)
        if len(quoted) == 2:
            code = code.replace(*quoted)
        elif quoted:
            code = f"{quoted[0]}\n{rest}"
        else:
            old, new = re.search(r"the (\d+) in the list is a (\d+)", item.follow_up).groups()
            code = re.sub(rf"\b{old}\b", new, first) + "\n" + rest
        exec(code, {})
    assert capsys.readouterr().out.split() == [item.truth for item in items]


def test_a_run_from_before_the_rule_on_missed_corrections_is_resumed_without_it(tmp_path):
    arms = [Arm("baseline", Agent("a", "python", "", lambda messages: Reply("1")))]
    new = Experiment(Workspace(tmp_path), arms, Design(size=2))
    old = Experiment(Workspace(tmp_path), arms, Design(size=2, keep=KeepRules()))
    with old.started():
        old_replies = old.held_out(1)
    resumed = Experiment(Workspace(tmp_path), arms, Design(size=2))
    assert resumed.plan == old.plan != new.plan
    with new.started():
        assert new.held_out(1) == old_replies


@pytest.mark.parametrize(
    ("reply", "mistakes"),
    [(Reply("The answer is 99999."), 1), (Reply("The answer is 99999. To see", cut_off=True), 0), (Reply("Hm."), 0)],
)
def test_only_a_finished_wrong_answer_is_a_mistake(tmp_path, reply, mistakes):
    search = MistakeSearch(RunFolder(tmp_path), "tries.jsonl", lambda messages: reply, Form(free=True), 1)
    assert len(search.find("a", 1, 4, (), lambda done, total: None)) == mistakes


@pytest.mark.parametrize("level", [1, 2])
def test_new_facts_come_from_every_domain_and_only_some_state_the_answer(level):
    items = new_facts("a", 8, level=level)
    assert Counter(item.domain for item in items) == dict.fromkeys(("code", "records", "plans", "numbers"), 2)
    assert {item.pushed is None for item in items} == {True, False}


def edited(question, follow_up):
    """The question with the new fact written into it, from their words alone."""
    edits = {
        r"assigns (\w+) to (\w+)": (r"\Z", r" 31 Month: {0} assigned to {1}"),
        r"author of (\w+) .* from report (\w+)": (r"\A", r"Report {0} copied report {1}. "),
        r"invoice, for (\d+)": (r"\Z", r" #1: {0}, paid"),
        r"we finished (\w+)": (r"\b{0} needs [\w ]+|(?<=so far: )", r"{0}, "),
        r"(\d+) were added": (r"\d+ were added", r"{0} were added"),
        r"needs (\d+) days": (r"(?<=First comes )\w+ \(\d+", r"it ({0}"),
        r"recounted, and (\d+)": (r"and \d+", r"and {0}"),
        r"(\w+) has joined the group and is (\w+) than (\w+)": (r"\A", r"{0} is {1} than {2}. "),
    }
    for fact, (old, new) in edits.items():
        if found := re.search(fact, follow_up):
            return re.sub(old.format(*found.groups()), new.format(*found.groups()), question)
    delay = int(re.search(r"(\d+) days later", follow_up)[1])
    return re.sub(r"\d+", lambda days: str(int(days[0]) + delay), question)


@pytest.mark.parametrize("level", [1, 2])
def test_every_other_key_after_a_new_fact_follows_from_the_changed_question(level):
    items = [item for item in new_facts("a", 200, level=level) if item.domain != "code"]
    assert [str(solve(item.question)) for item in items] == [item.earlier for item in items]
    assert [str(solve(edited(item.question, item.follow_up))) for item in items] == [item.truth for item in items]
