"""Encodes messages for learned triggers ahead of a replay: in batches, on every worker, and into the cache."""

import logging
import time
from collections.abc import Iterable, Iterator

from agentguard.errors import InputError
from agentguard.events import Message, ToolCall
from agentguard.replay.period import Period
from agentguard.replay.run.scheduling import OnProgress
from agentguard.replay.run.workers import count_cores, start_workers
from agentguard.semantic.cache import VectorCache, vector_key
from agentguard.semantic.encoders import encode, load_encoder
from agentguard.semantic.meaning import text_to_encode
from agentguard.triggers import Trigger

_BATCH = 64


def heard_by(trigger: Trigger, sessions: Iterable[Iterable[Message | ToolCall]], period: Period) -> Iterator[Message]:
    """The messages in the period on which a card would try the trigger."""
    for events in sessions:
        may_fire = not trigger.after_assistant
        for message in (event for event in events if isinstance(event, Message)):
            if may_fire and message.author in trigger.authors and period.covers(message.time):
                yield message
            may_fire = may_fire or (message.author == "assistant" and not message.subagent)


def encode_ahead(
    messages: Iterable[Message],
    trigger: Trigger,
    encoder: str,
    cache: VectorCache,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress | None = None,
) -> None:
    """Sees that the cache has a vector for each message, as the trigger reads it. The last three are as for `replay`.

    If the cache cannot be written, this only warns, and each message is encoded when it is needed.

    Raises:
        InputError: If the encoder is needed and cannot be loaded.
    """
    texts, uses = {}, []
    for message in messages:
        text = text_to_encode(trigger.visible(message))
        key = vector_key(encoder, text)
        texts[key] = text
        uses.append((message.session, key, message.time or time.time()))
    if not texts:
        return
    try:
        missing = texts.keys() - cache.note_uses(uses)
    except (InputError, OSError) as error:
        _warn_of_no_cache(error)
        load_encoder(encoder)
        return
    if not missing:
        return
    load_encoder(encoder)  # Here, so that it is downloaded once and forked workers share it.
    keys = sorted(missing, key=lambda key: len(texts[key]))  # Texts of one length run together.
    batches = [keys[start : start + _BATCH] for start in range(0, len(keys), _BATCH)]
    with start_workers(min(jobs or count_cores(), len(batches)), scheduler) as workers:
        pending = (workers.submit(encode, encoder, [texts[key] for key in batch]) for batch in batches)
        for done, (batch, vectors) in enumerate(zip(batches, workers.in_order(pending), strict=True), 1):
            try:
                cache.add(zip(batch, vectors, strict=True))
            except InputError as error:
                _warn_of_no_cache(error)
                return
            if progress:
                progress("Encoding", min(done * _BATCH, len(keys)), len(keys))


def _warn_of_no_cache(cause: Exception) -> None:
    logging.getLogger("agentguard").warning("agentguard: vectors cannot be cached, so this is slower: %s", cause)
