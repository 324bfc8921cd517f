"""The self-correction bench: does a card help a model to fix its wrong answers and keep its right ones?"""

from agentguard.bench.evaluation import Evaluation, evaluate
from agentguard.bench.generate import TASK_VERSION
from agentguard.bench.items import item_hashes

__all__ = ["TASK_VERSION", "Evaluation", "evaluate", "item_hashes"]
