"""Before it replies to a dispute, the host's model answers the question again, blind, and weighs the dispute.

What it finds stays in this process, so that no checkpoint holds it. The session's state has only a note with its key.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from agentguard.config.cards import Card
from agentguard.config.recheck import Recheck, filled
from agentguard.events import Message, copy_memory
from agentguard.live.conversation import Conversation
from agentguard.live.state import Note
from agentguard.live.steps import HostCall, Step
from agentguard.live.transcript import Transcript
from agentguard.messages import Record
from agentguard.support.files import digest
from agentguard.support.forking import ForkSafeLock
from agentguard.verdicts import Verdict

_rechecking: ContextVar[bool] = ContextVar("agentguard_rechecking", default=False)
_claiming = ForkSafeLock()  # A graph may run several model nodes side by side.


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
        """The assistant's message in what `ask` returned, if it has one. Raises if the call had failed."""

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

    A dispute is re-checked once. A retry, or the next agent of a team, is shown what was found then.

    Args:
        conversation: The session.
        transcript: The messages that the cards have read.
        aside: Gives the way to the model.
    """
    said = next(_user_runs(transcript), None) if conversation.engine.rechecks else None
    if said is None:
        return
    due = _due(conversation, transcript, said)
    if due is None:
        _show_again(conversation, transcript, said)
        return
    card, message = due
    notes = conversation.state.notes[message.id]
    if any(note.kind == "recheck" for note in notes) or said.start < transcript.unanswered:
        return
    key = _key(conversation, card.name, transcript, said)
    notes.append(Note("recheck", card.name, key))
    findings = conversation.runtime.snapshots(conversation.session).findings
    try:
        if _claim(conversation, findings, key):
            findings[key] = yield from _find(conversation, card, aside())
        elif not findings.get(key):
            raise _Failed("an earlier try on this message has given no answer")
    except _Failed as cause:
        reason = f"the re-check failed, so the model was shown the plain card: {cause}"
        conversation.engine.log_fires(message, {card.name: [Verdict("error", reason, ("error",))]})


def _due(conversation: Conversation, transcript: Transcript, said: range) -> tuple[Card, Message] | None:
    """The last of these messages of the operator's that carries a card with a re-check, and that card."""
    for position in reversed(said):
        for note in conversation.state.notes.get(transcript.ids[position], ()):
            if note.kind == "attach" and note.card in conversation.engine.rechecks:
                message = conversation.message_event(transcript.record(position))
                if message.author == "operator":
                    return conversation.engine.cards[note.card], message
    return None


def _show_again(conversation: Conversation, transcript: Transcript, said: range) -> None:
    """Attached cards are dropped whenever an agent starts, though it may be replying to the same dispute."""
    findings = conversation.runtime.snapshots(conversation.session).findings
    for card in conversation.engine.rechecks if findings else ():
        if (key := _key(conversation, card, transcript, said)) in findings:
            conversation.state.add_note(transcript.ids[said[-1]], Note("attach", card, ""))
            conversation.state.add_note(transcript.ids[said[-1]], Note("recheck", card, key))


def _key(conversation: Conversation, card: str, transcript: Transcript, said: range) -> str:
    """Names a dispute. An id alone would not do, since an edited message keeps its own."""
    return digest(card, transcript.ids[said[-1]], repr(transcript.contents()[: said.stop]), repr(conversation.context))


def _claim(conversation: Conversation, findings: dict[str, str], key: str) -> bool:
    """True for the first try at a dispute, which leaves an empty finding and drops those that no note shows."""
    in_use = {note.text for notes in conversation.state.notes.values() for note in notes}
    with _claiming:
        if key in findings:
            return False
        for old in findings.keys() - in_use:
            del findings[old]
        findings[key] = ""
    return True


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
    try:
        if isinstance(response, Exception):
            raise response
        reply = aside.reply_in(response)
    except Exception as error:
        raise _Failed(f"{type(error).__name__}: {error}") from None
    if reply and reply.tool_calls:
        raise _Failed("the model wanted to call a tool")
    text = reply.content.rpartition("</think>")[2].strip() if reply else ""
    if not text:
        raise _Failed("the model's answer was empty")
    return text


def _dispute(conversation: Conversation, card: Card, transcript: Transcript) -> _Dispute:
    """Goes back to the question, past every message that disputed a reply to it. What tools found since is kept."""
    words: list[str] = []
    replies = [at for at in range(transcript.length) if transcript.role(at) == "assistant"]
    for said in _user_runs(transcript) if replies else ():
        typed = _typed(conversation, transcript, said)
        if said.start and not typed and transcript.role(said.start - 1) == "tool":
            continue  # Machine text in the middle of a turn.
        disputes = (_fires_on(conversation, card, message) for message in typed)
        if said.start < replies[0] or (said.start < replies[-1] and not any(disputes)):
            evidence = _tool_use(conversation, transcript, said.stop)
            return _Dispute([*range(said.stop), *evidence], said[-1], "\n".join(words))
        words[:0] = [message.text for message in typed]
    raise _Failed("the messages hold no question before the disputed reply")


def _user_runs(transcript: Transcript) -> Iterator[range]:
    """The positions of each unbroken run of user messages, latest first. People and hosts both send several at once."""
    for role, run in groupby(reversed(range(transcript.length)), transcript.role):
        if role == "user":
            positions = list(run)
            yield range(positions[-1], positions[0] + 1)


def _typed(conversation: Conversation, transcript: Transcript, positions: Sequence[int]) -> list[Message]:
    """The operator's own among these messages."""
    messages = (conversation.message_event(transcript.record(position), past=True) for position in positions)
    return [message for message in messages if message.author == "operator"]


def _fires_on(conversation: Conversation, card: Card, message: Message) -> bool:
    """Tries the card on an earlier message. This logs nothing, and leaves the card's memory as it is."""
    memories = {card.name: copy_memory(conversation.state.memories.get(card.name, {}))}
    verdicts = conversation.engine.check_message(message, memories, [card.name])
    return bool(conversation.engine.rulings(verdicts, "attach"))


def _tool_use(conversation: Conversation, transcript: Transcript, start: int) -> list[int]:
    """The calls and results from here on that the model went on from. A call that ended a turn was itself the reply."""
    used: list[int] = []
    latest: list[int] = []
    for position in range(start, transcript.length):
        role = transcript.role(position)
        if role == "assistant":
            used += latest
            latest = [position] if transcript.record(position).tool_calls else []
        elif role == "tool":
            latest.append(position)
        elif _typed(conversation, transcript, [position]):
            latest = []
    return used


@contextmanager
def _while_rechecking(aside: Aside) -> Iterator[None]:
    token = _rechecking.set(True)
    try:
        with aside.hidden():
            yield
    finally:
        _rechecking.reset(token)
