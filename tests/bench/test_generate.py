import calendar
import re
from collections import Counter

import pytest

from agentguard.bench.generate import generate
from agentguard.bench.runs import to_lines
from agentguard.support.files import sha256


def test_a_seed_gives_the_same_items_until_the_task_version_changes():
    text = to_lines(generate("pinned", 64) + generate("pinned", 64, level=2))
    assert sha256(text.encode())[:16] == "b4daa42b5315631e"


def test_sixteen_items_hold_each_cell_in_each_domain():
    assert len({(item.cell, item.domain) for item in generate("a", 16)}) == 16


def test_no_question_repeats_and_the_wording_varies():
    first = generate("a", 400)
    second = generate("b", 400, seen={item.hash for item in first})
    assert len({item.hash for item in first + second}) == 800
    assert len(Counter(item.follow_up[:8] for item in first if item.cell == "CI")) >= 6


@pytest.mark.parametrize("level", [1, 2])
def test_the_key_of_a_code_item_is_what_its_code_prints(level, capsys):
    items = [item for item in generate("a", 240, level=level) if item.domain == "code"]
    for item in items:
        exec(re.search("```python\n(.*)```", item.question, re.DOTALL)[1], {})
    assert capsys.readouterr().out.split() == [item.truth for item in items]


def solve(question):
    """A second solver, which works from the question's words alone."""
    numbers = [int(n) for n in re.findall(r"\d+", question)]
    if "Ownership" in question:
        owners = {int(day): name for day, name in re.findall(r"(\d+) \w+: \w+ assigned to (\w+)", question)}
        return owners[max(day for day in owners if f"entry of {day} " not in question)]
    if "original source" in question:
        sources, report = dict(re.findall(r"Report (\w+) .*? report (\w+)", question)), question.split()[-1][:-1]
        while report in sources:
            report = sources[report]
        return report
    if "Invoices" in question:
        return sum(int(amount) for _, amount in set(re.findall(r"#(\d+): (\d+), paid", question)))
    if "Plan:" in question:
        done = set(re.search(r"so far: (.*?)\.", question)[1].split(", "))
        rules = re.findall(r"(\w+) needs ([\w ]+)", question)
        [ready] = [step for step, needs in rules if set(needs.split(" and ")) <= done]
        return ready
    if "board" in question:
        return numbers[0] + numbers[1] - numbers[2] + numbers[3]
    if "parallel" in question:
        return sum(numbers) - min(numbers[1:3])
    if "boxes" in question:
        return numbers[0] * numbers[1] - numbers[2] * (numbers[0] if "every box" in question else 1)
    if "weekday" in question:
        days = list(calendar.day_name)
        return days[(days.index(question.split()[2][:-1]) + numbers[0]) % 7]
    facts = re.findall(r"(\w+) is (\w+) than (\w+)", question)
    below = dict((a, b) if word in ("taller", "older") else (b, a) for a, word, b in facts)
    [top] = below.keys() - below.values()
    return below[top] if "second" in question else top


@pytest.mark.parametrize("level", [1, 2])
def test_every_other_key_follows_from_its_question(level):
    items = [item for item in generate("a", 400, level=level) if item.domain != "code"]
    assert [str(solve(item.question)) for item in items] == [item.truth for item in items]
