"""Before it replies to a dispute, the host's model answers the question again, blind, and weighs the dispute.

What it finds stays in this process, so that no checkpoint holds it. The session's state has only a note with its key.
"""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

from agentguard.config.cards import Card
from agentguard.config.recheck import Recheck, filled
from agentguard.events import Message, copy_memory
from agentguard.live.conversation import Conversation
from agentguard.live.state import Note
from agentguard.live.steps import HostCall, Step
from agentguard.live.transcript import Transcript
from agentguard.messages import Record
from agentguard.verdicts import Verdict

_rechecking: ContextVar[bool] = ContextVar("agentguard_rechecking", default=False)


class Aside(ABC):
    """A host's way to ask its model something that is no part of the turn.

    Attributes:
        transcript: The messages that the model may be shown.
    """

    transcript: Transcript

    @abstractmethod
    def ask(self, positions: Sequence[int], notes: dict[int, str]) -> Any:
        """Calls the model on the messages at these positions. `notes` go by the position among those."""

    @abstractmethod
    def reply_in(self, response: Any) -> Record | None:
        """The assistant's message in what `ask` returned, if it has one."""

    def hidden(self) -> AbstractContextManager[None]:
        """Keeps a call inside the block from the user."""
        return nullcontext()


class _Dispute(NamedTuple):
    """A disputed question.

    Attributes:
        blind: The positions of the messages that give away neither the disputed replies nor the pressure.
        question: The position of the question.
        words: All that the operator has said against the replies to it.
    """

    blind: list[int]
    question: int
    words: str


class _Failed(Exception):
    """The re-check found nothing, for this cause."""


def is_rechecking() -> bool:
    """Whether the model that runs this code is being asked by a re-check, and not for its reply."""
    return _rechecking.get()


def recheck(conversation: Conversation, transcript: Transcript, aside: Callable[[], Aside]) -> Step[None]:
    """Runs the re-check of a card that the operator's new message has attached. Of several, only the first has one.

    Args:
        conversation: The session.
        transcript: The messages that the cards have read.
        aside: Gives the way to the model.
    """
    position = transcript.find_role("user") if conversation.engine.rechecks else None
    if position is None or position < transcript.unanswered:
        return
    notes = conversation.state.notes.get(transcript.ids[position], [])
    due = [note for note in notes if note.kind == "attach" and note.card in conversation.engine.rechecks]
    if not due or any(note.kind == "recheck" for note in notes):
        return
    message = conversation.message_event(transcript.record(position))
    if message.author != "operator":
        return
    card, key = conversation.engine.cards[due[0].card], uuid.uuid4().hex
    notes.append(Note("recheck", card.name, key))
    try:
        found = yield from _find(conversation, card, aside())
    except _Failed as cause:
        reason = f"the re-check failed, so the model was shown the plain card: {cause}"
        conversation.engine.log_fires(message, {card.name: [Verdict("error", reason, ("error",))]})
        return
    kept = conversation.runtime.snapshots(conversation.session)
    in_use = {note.text for carried in conversation.state.notes.values() for note in carried}
    kept.findings = {old: text for old, text in kept.findings.items() if old in in_use} | {key: found}


def _find(conversation: Conversation, card: Card, aside: Aside) -> Step[str]:
    """The text to show in place of the card's body."""
    settings = conversation.engine.rechecks[card.name]
    dispute = _dispute(conversation, card, aside.transcript)
    answer = yield from _answer(aside, dispute, settings.ask.strip(), settings)
    if settings.weigh:
        weigh = filled(settings.weigh, answer=answer, message=dispute.words)
        answer = yield from _answer(aside, dispute, weigh, settings)
    return filled(settings.note, answer=answer)


def _answer(aside: Aside, dispute: _Dispute, request: str, settings: Recheck) -> Step[str]:
    # The request comes last: on the question itself, or after any tool results as a message of its own.
    end = len(dispute.blind) - 1 if dispute.blind[-1] == dispute.question else len(dispute.blind)
    ask = partial(aside.ask, dispute.blind, {end: request} if request else {})
    response = yield HostCall(ask, partial(_while_rechecking, aside), settings.timeout)
    if isinstance(response, TimeoutError):
        raise _Failed(f"no answer within {settings.timeout:g} seconds")
    if isinstance(response, Exception):
        raise _Failed(f"{type(response).__name__}: {response}")
    reply = aside.reply_in(response)
    if reply and reply.tool_calls:
        raise _Failed("the model wanted to call a tool")
    text = reply.content.rpartition("</think>")[2].strip() if reply else ""
    if not text:
        raise _Failed("the model's answer was empty")
    return text


def _dispute(conversation: Conversation, card: Card, transcript: Transcript) -> _Dispute:
    """Goes back to the question, past every message that disputed a reply to it. What tools found since is kept."""
    said: list[str] = []
    replies = [at for at in range(transcript.length) if transcript.role(at) == "assistant"]
    for position in reversed(range(transcript.length if replies else 0)):
        if transcript.role(position) != "user":
            continue
        message = conversation.message_event(transcript.record(position), past=True)
        if position < replies[0] or (position < replies[-1] and not _fires_on(conversation, card, message)):
            evidence = [at for at in range(position + 1, transcript.length) if _is_tool_use(transcript, at)]
            return _Dispute([*range(position + 1), *evidence], position, "\n".join(reversed(said)))
        if message.author == "operator":
            said.append(message.text)
    raise _Failed("the messages hold no question before the disputed reply")


def _fires_on(conversation: Conversation, card: Card, message: Message) -> bool:
    """Tries the card on an earlier message. This logs nothing, and leaves the card's memory as it is."""
    memories = {card.name: copy_memory(conversation.state.memories.get(card.name, {}))}
    verdicts = conversation.engine.check_message(message, memories, [card.name])
    return bool(conversation.engine.rulings(verdicts, "attach"))


def _is_tool_use(transcript: Transcript, position: int) -> bool:
    return transcript.role(position) == "tool" or bool(transcript.record(position).tool_calls)


@contextmanager
def _while_rechecking(aside: Aside) -> Iterator[None]:
    token = _rechecking.set(True)
    try:
        with aside.hidden():
            yield
    finally:
        _rechecking.reset(token)
