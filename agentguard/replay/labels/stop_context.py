"""What someone needs to read in order to judge a stop: the operator's words that led to it, and those since."""

from collections.abc import Sequence
from typing import NamedTuple

from agentguard.events import Message, ToolCall
from agentguard.privacy import mask
from agentguard.replay.excerpts import Excerpt, ExcerptPart, around_words, own_words, plain_text
from agentguard.replay.labels.rereading import ReplayedArchives
from agentguard.replay.labels.stops import StopGroup
from agentguard.replay.labels.store import fire_key

_MESSAGE_CHARS = 300
_MOST_MESSAGES = 20


class StopContext(NamedTuple):
    """The operator's messages before a stopped call, masked and shortened.

    Attributes:
        lock_message: The message that took the lock, with the lock's words as its match. Empty for a rule.
        said: Their latest messages since the lock was taken, oldest first. For a rule, those since the session began.
        left_out: How many more there are before those.
    """

    lock_message: Sequence[ExcerptPart] = ()
    said: tuple[str, ...] = ()
    left_out: int = 0

    def says_more_than(self, lock_words: str) -> bool:
        """Whether the lock's message is worth showing beside the lock itself."""
        return len(plain_text(self.lock_message)) > len(lock_words) + 10

    def latest(self, count: int) -> "StopContext":
        """The same with at most `count` messages in `said`."""
        dropped = max(len(self.said) - count, 0)
        return StopContext(self.lock_message, self.said[dropped:], self.left_out + dropped)


def read_contexts(archives: ReplayedArchives, groups: Sequence[StopGroup]) -> dict[StopGroup, StopContext]:
    """The context of each group's first stop. This reads the groups' sessions again."""
    contexts = dict.fromkeys(groups, StopContext())
    for key, events, index in archives.locate(fire_key(group.first) for group in groups):
        contexts.update(
            (group, stop_context(group, events[:index])) for group in groups if fire_key(group.first) == key
        )
    return contexts


def stop_context(group: StopGroup, earlier: Sequence[Message | ToolCall]) -> StopContext:
    """The context of one of a group's stops, given the events of its session that came before it."""
    lock_message: Excerpt = []
    said: list[str] = []
    for event in earlier:
        if not isinstance(event, Message):
            continue
        if group.lock and event.id == group.lock.message:
            lock_message, said = around_words(mask(event.text), group.lock_words, _MESSAGE_CHARS), []
        elif event.author == "operator" and event.text.strip():
            said.append(event.text)
    latest = tuple(own_words(mask(text).strip(), _MESSAGE_CHARS) for text in said[-_MOST_MESSAGES:])
    return StopContext(lock_message, latest, len(said) - len(latest))
