"""What the model is shown and the operator is not: attached cards, and reminders such as the locks."""

from collections.abc import Collection, Iterator

from agentguard.live.conversation import LATEST, Conversation
from agentguard.live.state import Note
from agentguard.live.transcript import Transcript


def render_notes(conversation: Conversation, transcript: Transcript) -> dict[int, str]:
    """The hidden text for this model call, by the position of the message that is to carry it.

    With no user message to carry it, the position is one past the end.
    """
    engine = conversation.engine
    latest = transcript.find_role("user")
    if latest is None:
        latest = transcript.length
    positioned = [*_kept_notes(conversation, transcript, latest), *((latest, n) for n in _reminders(conversation))]
    texts: dict[int, list[str]] = {}
    for position, note in positioned:
        if engine.modes.get(note.card) == "on":
            text = note.text or engine.cards[note.card].body
            texts.setdefault(position, []).append(tagged(note.card, text))
    return {position: "\n".join(parts) for position, parts in texts.items()}


def pin_reminders(conversation: Conversation, message_id: str, names: Collection[str]) -> None:
    """Has this message carry the named cards' reminders as they are now, so that later prompts begin the same."""
    for note in _reminders(conversation):
        if note.card in names:
            conversation.state.add_note(message_id, note)


def tagged(card: str, text: str) -> str:
    """A card's text, marked so that the model does not take it for the operator's."""
    return f'<guard card="{card}">\n{text}\n</guard>'


def _kept_notes(conversation: Conversation, transcript: Transcript, latest: int) -> Iterator[tuple[int, Note]]:
    """The notes in the session's state, each with its position. One whose message is gone moves to the latest."""
    find = transcript.positions().get if conversation.runtime.keep_cards else transcript.find_id
    for message_id, notes in conversation.state.notes.items():
        position = None if message_id == LATEST else find(message_id)
        if position is None:
            position = latest
        for note in notes:
            if note.kind == "attach" or position != latest:  # The latest message gets fresh reminders instead.
                yield position, note


def _reminders(conversation: Conversation) -> Iterator[Note]:
    for card in conversation.engine.cards_on:
        if card.remind is None:
            continue
        try:
            text = card.remind(conversation.state.memories.get(card.name, {}))
        except Exception as error:
            conversation.runtime.problems.report(f"remind {card.name}", f"{card.name} could not remind: {error!r}")
            continue
        if text:
            yield Note("remind", card.name, f"{card.body}\n{text}".strip())
