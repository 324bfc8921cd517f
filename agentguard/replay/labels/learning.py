"""Learns a new version of a trigger from labels, and picks the messages whose labels would teach it most."""

import heapq
import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from agentguard.errors import InputError
from agentguard.events import Message
from agentguard.replay.labels.learned_files import starting_point, was_fitted_to
from agentguard.replay.labels.rereading import ReplayedArchives
from agentguard.replay.labels.sampling import rank
from agentguard.replay.labels.shown import set_aside_keys
from agentguard.replay.labels.store import Labels, event_key
from agentguard.replay.period import Period
from agentguard.replay.run.encoding import encode_ahead, heard_by
from agentguard.replay.run.scheduling import OnProgress
from agentguard.semantic.bert import Array
from agentguard.semantic.cache import VectorCache
from agentguard.semantic.fitting import UNLABELLED, Examples, Fit, fit, separation
from agentguard.semantic.meaning import MEANING, vector_of
from agentguard.triggers import Trigger

ROUND = 10  # How many questions to ask between fits.
FEWEST_OF_A_KIND = 5
_MOST_MESSAGES = 10_000  # Enough to set a threshold on, and a few minutes to encode.
_FOLDS = 5
_LEAST_SEPARATION, _LEAST_CAUGHT = 2, 1 / 3


class LabelledFires(NamedTuple):
    """On how many of the labelled messages a version fires: of those where it should, and of those where not."""

    caught: int
    wrong: int


class Lesson(NamedTuple):
    """What the labels taught.

    Attributes:
        positives: How many distinct messages are labelled as ones to fire on.
        negatives: How many are labelled as ones to leave alone.
        before: How the old version does on them.
        after: How the new one does, cross-validated. It and `fit` are None if either kind is too few.
        fit: The new weights.
        fault: Why the concept is not being learned, or None if it is.
    """

    positives: int
    negatives: int
    before: LabelledFires
    after: LabelledFires | None = None
    fit: Fit | None = None
    fault: str | None = None


class Learner:
    """An archive's messages, encoded, with their labels. What is set aside is neither fitted nor asked about.

    Args:
        trigger: The version to learn from.
        encoder: The name of the encoder to use.
        archives: Where the messages are. Of a large archive, a sample is used, with all that have labels.
        labels: The trigger's labels. Any that are added later are used too.
        seed: Decides the sample and the folds.
        progress: Told how far the encoding has come.

    Attributes:
        messages: How many messages the threshold is set on.
        start: What a fit adds to: the trigger, less any weights that these labels have given it already.
        refits: Whether there were such weights. They flatter the trigger's own figures.

    Raises:
        InputError: If the archives hold nothing that the trigger reads, or the encoder cannot be loaded.
    """

    def __init__(
        self,
        trigger: Trigger,
        encoder: str,
        archives: ReplayedArchives,
        labels: Labels,
        seed: int = 0,
        progress: OnProgress | None = None,
    ) -> None:
        if MEANING in trigger.weights:
            raise InputError(f"{trigger.path}: a learned trigger cannot have a term named {MEANING}. Rename it.")
        self._trigger, self._labels, self._seed = trigger, labels, seed
        self.refits = was_fitted_to(trigger, labels)
        self.start = starting_point(trigger, labels, archives.workspace)
        self._hidden = set_aside_keys(archives.workspace).union(labels.set_aside)
        sample = _read_sample(trigger, archives, labels, self._hidden, seed)
        if not sample:
            raise InputError(f"the archives hold no message that {trigger.id} could fire on")
        self.messages = sum(count > 0 for _, count in sample)
        cache = VectorCache(archives.workspace.root)
        encode_ahead((each for each, _ in sample), trigger, encoder, cache, jobs=archives.jobs, progress=progress)
        for meaning in filter(None, [trigger.meaning, self.start.meaning]):
            meaning.cache = cache

        # Copies of a text are one example, or one could be fitted while another is scored.
        copies: dict[str, list[Message]] = {}
        counts: dict[str, float] = {}
        for message, count in sample:
            text = trigger.visible(message)
            copies.setdefault(text, []).append(message)
            counts[text] = counts.get(text, 0) + count
        firsts = [messages[0] for messages in copies.values()]
        self._keys = [list(map(event_key, messages)) for messages in copies.values()]
        self._firsts = firsts
        self._examples = Examples(
            vectors=as_matrix(vector_of(encoder, text, cache) for text in copies),
            margins=margins(self.start, encoder, firsts),
            labels=np.full(len(firsts), UNLABELLED),
            folds=_folds(firsts, seed),
            counts=np.array(list(counts.values())),
        )

    @property
    def labelled(self) -> int:
        """How many distinct messages have a label, even `unclear`."""
        return sum(any(key in self._labels for key in keys) for keys in self._keys)

    @property
    def used(self) -> set[str]:
        """The keys of the labels that it learns from."""
        return {key for keys in self._keys for key in keys if key in self._labels}

    @property
    def unused(self) -> int:
        """How many labels, of those that are not set aside, have no message that it can learn from."""
        return len(self._labels.keys() - self._hidden - self.used)

    def questions(self, size: int, skipped: Collection[str] = ()) -> list[str]:
        """The keys of the messages to label next: those that the fit is least sure of, and one in ten at random.

        Until it has two messages to fire on, they are those on which the old version scores highest.
        """
        examples = self._with_labels()
        worth = fit(examples, 0).doubt if (examples.labels == 1).sum() >= 2 else examples.margins
        rows = [row for row, keys in enumerate(self._keys) if not any(key in self._labels for key in keys)]
        rows = [row for row in rows if self._keys[row][0] not in skipped]
        rows.sort(key=lambda row: rank(self._keys[row][0], self._seed))
        at_random = size // 10
        chosen = heapq.nlargest(size - at_random, rows[at_random:], key=worth.__getitem__) + rows[:at_random]
        return [self._keys[row][0] for row in chosen]

    def lesson(self, false_fires: float) -> Lesson:
        """Fits the labels so far. `false_fires` is the share of the messages to leave alone on which it may fire."""
        examples = self._with_labels()
        should, should_not = examples.labels == 1, examples.labels == 0

        def counted(fired: Array) -> LabelledFires:
            return LabelledFires(int(fired[should].sum()), int(fired[should_not].sum()))

        fired = np.zeros(len(self._firsts), bool)
        for row in np.flatnonzero(should | should_not):
            fired[row] = bool(self._trigger.match(self._firsts[row]))
        lesson = Lesson(int(should.sum()), int(should_not.sum()), counted(fired))
        if min(lesson.positives, lesson.negatives) < FEWEST_OF_A_KIND:
            return lesson._replace(fault=f"it needs at least {FEWEST_OF_A_KIND} labels of each kind")
        fitted = fit(examples, false_fires)
        after = counted(fitted.unseen >= 0)
        fault = None
        if separation(fitted.unseen, examples.labels) < _LEAST_SEPARATION:
            fault = "it tells the two kinds apart no better than chance would"
        elif after.caught < _LEAST_CAUGHT * lesson.positives:
            fault = "it catches under a third of the messages that it should"
        return lesson._replace(after=after, fit=fitted, fault=fault)

    def _with_labels(self) -> Examples:
        """Copies whose labels disagree count as unlabelled."""
        labels = np.full(len(self._keys), UNLABELLED)
        for row, keys in enumerate(self._keys):
            given = {self._labels[key].should_fire for key in keys if key in self._labels} - {None}
            if len(given) == 1:
                labels[row] = given.pop()
        return self._examples._replace(labels=labels)


def as_matrix(vectors: Iterable[bytes]) -> Array:
    """An encoder's vectors, a row each."""
    return np.array([np.frombuffer(vector, "<f2") for vector in vectors], np.float32)


def margins(trigger: Trigger, encoder: str, messages: Iterable[Message]) -> Array:
    """`Examples.margins`. What the trigger has learned already is built on, if it was with the same encoder."""
    keeps_meaning = trigger.meaning is not None and trigger.meaning.learned.encoder == encoder
    return np.array([trigger.margin(each, with_meaning=keeps_meaning) / trigger.threshold for each in messages])


def _read_sample(
    trigger: Trigger, archives: ReplayedArchives, labels: Labels, hidden: set[str], seed: int
) -> list[tuple[Message, float]]:
    """The messages to learn from, each with how much it counts towards the threshold."""
    with_text = (key for key, label in labels.set_aside.items() if label.text)
    hidden_texts = {trigger.visible(_as_message(trigger, labels.set_aside, key)) for key in with_text}
    labelled: dict[str, Message] = {}
    total = 0

    def unlabelled() -> Iterable[Message]:
        nonlocal total
        for message in heard_by(trigger, archives.sessions(), Period(archives.since, archives.until)):
            key = event_key(message)
            if key in hidden:
                hidden_texts.add(trigger.visible(message))  # A forked session may hold a copy.
            elif key in labels:
                labelled[key] = message
            else:
                total += 1
                yield message

    drawn = heapq.nsmallest(_MOST_MESSAGES, unlabelled(), key=lambda message: rank(event_key(message), seed))
    share_drawn = len(drawn) / total if drawn else 1
    sample = [(message, share_drawn) for message in labelled.values()] + [(message, 1.0) for message in drawn]
    # A label from another archive has kept its message's text.
    elsewhere = [key for key, label in labels.items() if label.text and not (key in labelled or key in hidden)]
    if sample:
        sample += [(_as_message(trigger, labels, key), 0.0) for key in elsewhere]

    def can_teach(message: Message) -> bool:
        """Weights make no difference to a blank message, or to one that an exception matches."""
        text = trigger.visible(message)
        if not text.strip() or text in hidden_texts:
            return False
        return trigger.margin(message, with_meaning=False) > -math.inf

    return [(message, count) for message, count in sample if can_teach(message)]


def _as_message(trigger: Trigger, labels: Labels, key: str) -> Message:
    label = labels[key]
    return Message(author=min(trigger.authors), text=label.text, session=label.session, id=label.message)


def _folds(messages: Sequence[Message], seed: int) -> Array:
    """A session's messages are alike, so they are left out together, unless the sessions are too few for that."""
    groups = [message.session for message in messages]
    if len(set(groups)) < 2 * _FOLDS:
        groups = list(map(event_key, messages))
    return np.array([int(rank(group, seed + 1), 16) % _FOLDS for group in groups])
