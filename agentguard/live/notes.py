"""What the model is shown and the operator is not: attached cards, and reminders such as the locks.

A reminder is stated once, on the user message at which it came about, and stays there, so each prompt begins as the
last one did and a provider's cache holds. A change is stated on the latest user message. So is the whole reminder,
when a summary has taken away the messages that carried it.
"""

from collections.abc import Collection, Container

from agentguard.config.cards import Card
from agentguard.live.conversation import LATEST, Conversation
from agentguard.live.state import Note
from agentguard.live.transcript import Transcript

_REPLACES = "This replaces all that this card said earlier."
_WITHDRAWN = "Nothing that this card said earlier applies any longer."
_ADDS = "In addition to what this card said earlier:"


def render_notes(conversation: Conversation, transcript: Transcript) -> dict[int, str]:
    """The hidden text for this model call, by the position of the message that is to carry it.

    With no user message to carry it, the position is one past the end.
    """
    positions = transcript.positions()
    latest = transcript.find_role("user")
    pin_reminders(conversation, LATEST if latest is None else transcript.ids[latest], visible=positions)
    positions[LATEST] = transcript.length if latest is None else latest
    engine = conversation.engine
    texts: dict[int, list[str]] = {}
    reminded: set[str] = set()
    for message_id, notes in conversation.state.notes.items():
        for note in _with_findings(conversation, notes):
            if engine.modes.get(note.card) != "on" or (note.is_reminder and message_id not in positions):
                continue
            text = _wording(note, engine.cards[note.card], is_first=note.card not in reminded)
            if note.is_reminder:
                reminded.add(note.card)
            # An attached card whose message is gone moves to the latest.
            texts.setdefault(positions.get(message_id, positions[LATEST]), []).append(tagged(note.card, text))
    return {position: "\n".join(parts) for position, parts in texts.items()}


def pin_reminders(
    conversation: Conversation,
    message_id: str,
    only: Collection[str] | None = None,
    *,
    visible: Container[str] | None = None,
) -> None:
    """Has a message carry whatever the reminders say now and the messages before it do not.

    Args:
        conversation: The session.
        message_id: The user message that is to carry it.
        only: The names of the cards to do this for. By default, all that are on.
        visible: The ids of the messages that the model is shown. By default, all.
    """
    for card in conversation.engine.cards_on:
        if card.remind is None or (only is not None and card.name not in only):
            continue
        try:
            now = card.remind(conversation.state.memories.get(card.name, {})) or ""
        except Exception as error:
            conversation.runtime.problems.report(f"remind {card.name}", f"{card.name} could not remind: {error!r}")
            continue
        earlier = _stated_before(conversation, card.name, message_id, visible)
        conversation.state.set_reminder(message_id, card.name, _change(card.name, earlier, now))


def tagged(card: str, text: str) -> str:
    """A card's text, marked so that the model does not take it for the operator's."""
    return f'<guard card="{card}">\n{text}\n</guard>'


def _with_findings(conversation: Conversation, notes: list[Note]) -> list[Note]:
    """What a re-check found takes its card's place. If it failed, or ran in another process, the plain card stays."""
    shown = [note for note in notes if note.kind != "recheck"]
    for note in notes:
        if note.kind != "recheck":
            continue
        if found := conversation.runtime.snapshots(conversation.session).findings.get(note.text):
            shown = [each for each in shown if each.card != note.card or each.is_reminder]
            shown.append(Note("attach", note.card, found))
    return shown


def _stated_before(conversation: Conversation, card: str, message_id: str, visible: Container[str] | None) -> str:
    """What a card's reminders on the other visible messages add up to."""
    stated = ""
    for carrier, notes in conversation.state.notes.items():
        if carrier == message_id or (visible is not None and carrier not in visible):
            continue
        for note in notes:
            if note.card == card and note.kind == "reminder":
                stated = note.text
            elif note.card == card and note.kind == "addition":
                stated = f"{stated}\n{note.text}"
    return stated


def _change(card: str, earlier: str, now: str) -> Note | None:
    if now == earlier:
        return None
    if earlier and now.startswith(f"{earlier}\n"):
        return Note("addition", card, now[len(earlier) + 1 :])
    return Note("reminder", card, now)


def _wording(note: Note, card: Card, *, is_first: bool) -> str:
    """`is_first` says that no earlier message in the prompt has a reminder of this card's."""
    if not note.is_reminder:
        return note.text or card.body
    if not note.text:
        return _WITHDRAWN
    if is_first:
        return f"{card.body}\n{note.text}".strip()
    return f"{_ADDS if note.kind == 'addition' else _REPLACES}\n{note.text}"
