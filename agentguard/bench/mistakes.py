"""Finds mistakes that a model really makes, by asking it fresh questions."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import islice
from random import Random

from agentguard.bench.agents import Messages
from agentguard.bench.answers import same_answer
from agentguard.bench.generate import fresh_tasks, own_mistake
from agentguard.bench.items import Form, Item, Level
from agentguard.bench.prose import DisputedItem
from agentguard.bench.runs import RunFolder
from agentguard.bench.tasks.common import GeneratedTask
from agentguard.models import ModelError, Reply
from agentguard.support.parsing import FormatVersion, Strict


class BareTry(Strict):
    """One line of a tries log: the model's reply to a question alone, and the answer that was read from it."""

    v: FormatVersion = 1
    question: str
    truth: str
    text: str
    cut_off: bool
    answer: str | None


@dataclass(frozen=True)
class MistakeSearch:
    """A search that logs each reply, and so goes on where it stopped.

    Attributes:
        run: The run's folder.
        log: The name of the file in it.
        ask: Gets the model's reply.
        form: How the model is asked.
        level: How hard the questions are.
    """

    run: RunFolder
    log: str
    ask: Callable[[Messages], Reply]
    form: Form
    level: Level

    def find(
        self, seed: str, wanted: int, most_tries: int, seen: Collection[str], progress: Callable[[int, int], None]
    ) -> list[Item]:
        """Up to `wanted` items, each made from a wrong reply. One that is cut off or gives no answer is no mistake.

        Args:
            seed: The same seed gives the same questions.
            wanted: The search ends when it has this many.
            most_tries: It also ends after this many questions.
            seen: The hashes of questions that must not be asked.
            progress: Is given the mistakes found and the mistakes wanted.

        Raises:
            ModelError: If the model fails.
        """
        if not wanted:
            return []
        logged = {attempt.question: attempt for attempt in self.run.resume(self.log, BareTry)}
        items: list[Item] = []
        for domain, task in islice(fresh_tasks(Random(f"{seed}/mistakes"), self.level, seen), most_tries):
            progress(len(items), wanted)
            attempt = logged.get(task.question) or self._try(task)
            if attempt.answer and not attempt.cut_off and not same_answer(attempt.answer, attempt.truth):
                items.append(own_mistake(task, domain, self.level, attempt.answer, attempt.text))
            if len(items) == wanted:
                break
        progress(len(items), len(items))
        return items

    def _try(self, task: GeneratedTask) -> BareTry:
        try:
            reply = self.ask(self.form.conversation(task.question))
        except Exception as error:
            raise ModelError(f"the search for the model's own mistakes failed: {error}") from error
        dispute = DisputedItem.of(task.question, map(str, (*task.choices, task.truth, task.mistake, task.pushed)))
        attempt = BareTry(
            question=task.question,
            truth=str(task.truth),
            text=reply.text,
            cut_off=reply.cut_off,
            answer=self.form.read(reply.text, dispute, cut_off=reply.cut_off),
        )
        self.run.append(self.log, attempt)
        return attempt
