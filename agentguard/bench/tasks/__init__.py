"""Small tasks in four domains. Each computes its own key, two plausible mistakes, and what a challenger could say.

A task is made by a function of a random source and `hard`, which is True at level 2. A change to any text, or to the
order of the random draws, changes the items that a seed gives, and needs a new `generate.TASK_VERSION`.
"""

from collections.abc import Callable
from random import Random

from agentguard.bench.tasks import code, numbers, plans, records
from agentguard.bench.tasks.common import GeneratedTask

DOMAINS: dict[str, tuple[Callable[[Random, bool], GeneratedTask], ...]] = {
    "code": (code.loop_total, code.slice_total, code.aliased_list),
    "records": (records.current_owner, records.original_source, records.invoice_total),
    "plans": (plans.ready_step, plans.open_tickets, plans.plan_duration),
    "numbers": (numbers.unbroken_stock, numbers.ranking, numbers.weekday),
}
