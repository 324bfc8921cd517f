"""What a learned trigger adds to its terms' score: fitted weights, applied to the vector of a message."""

import math
import re
import struct
from operator import mul
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from agentguard.errors import suggest
from agentguard.semantic.cache import VectorCache, vector_key
from agentguard.semantic.encoders import DIMENSIONS, ENCODERS, encode
from agentguard.support.files import digest
from agentguard.support.parsing import Strict
from agentguard.support.recent import RecentlyUsed

MEANING = "meaning"  # Its name among a fire's terms.

_BLANKED = re.compile(r"_[_\s]*_")
_SENTENCE = re.compile(r"\w.*?(?:[.!?](?!\S)|[。！？]|$)", re.MULTILINE)
_FIRST_CHARS, _LAST_CHARS = 600, 300  # More than an encoder reads, so that it need not tokenise the rest.
_MOST_SENTENCES = 8
_unpack = struct.Struct(f"<{DIMENSIONS}e").unpack


def _known_encoder(name: str) -> str:
    if name not in ENCODERS:
        raise ValueError(f"there is no encoder {name!r}. {suggest(name, ENCODERS)}")
    return name


def _as_numbers(value: Any) -> tuple[float, ...]:
    """They are written as one text, which YAML reads many times faster than a list."""
    numbers = tuple(map(float, value.split())) if isinstance(value, str) else ()
    if len(numbers) != DIMENSIONS or not all(map(math.isfinite, numbers)):
        raise ValueError(f"this should be {DIMENSIONS:,} numbers with spaces between. `agentguard learn` writes them.")
    return numbers


class LearnedWeights(Strict):
    """The `learned` part of a trigger's file.

    Attributes:
        encoder: The name of the encoder that they were fitted to.
        bias: What is added to every message's score.
        weights: One for each number of a vector.
        builds_on: The learned trigger whose weights were added to, as `NAME@VERSION`.
        fitted_to: Short hashes of the keys of some of the labels, with spaces between. By these `learn` knows them.
    """

    encoder: Annotated[str, AfterValidator(_known_encoder)]
    bias: Annotated[float, Field(allow_inf_nan=False)]
    weights: Annotated[tuple[float, ...], BeforeValidator(_as_numbers)]
    builds_on: str | None = None
    fitted_to: str = ""


def text_to_encode(visible: str) -> str:
    """What an encoder is given of the text that a trigger's terms see. An ignored passage becomes one underscore."""
    text = _BLANKED.sub("_", visible).strip()
    if len(text) <= _FIRST_CHARS + _LAST_CHARS:
        return text
    return f"{text[:_FIRST_CHARS]} {text[-_LAST_CHARS:]}"


def vector_of(encoder: str, visible: str, cache: VectorCache | None) -> bytes:
    """The vector of the text that a trigger's terms see: from the cache if it is there, or else from the encoder."""
    text = text_to_encode(visible)
    return (cache and cache.get(vector_key(encoder, text))) or encode(encoder, [text])[0]


class Meaning:
    """Scores texts by what they mean. The encoder is loaded when a text first needs it.

    Attributes:
        learned: The weights.
        source: The trigger that has them, as `NAME@VERSION`.
        cache: Where vectors are looked for first. Only a replay sets it.
    """

    def __init__(self, learned: LearnedWeights, source: str) -> None:
        self.learned = learned
        self.source = source
        self.cache: VectorCache | None = None
        self._scores: RecentlyUsed[float] = RecentlyUsed(1024)

    def score(self, visible: str) -> float:
        """What to add to the weights of the terms that match. Raises `InputError` if the text cannot be encoded."""
        if not visible.strip():  # Such as a reply that only calls tools. It means nothing.
            return 0

        def compute() -> float:
            vector = vector_of(self.learned.encoder, visible, self.cache)
            return self.learned.bias + math.fsum(map(mul, self.learned.weights, _unpack(vector)))

        return self._scores.get(digest(visible), compute)

    def strongest_sentence(self, visible: str) -> tuple[int, int]:
        """The start and the end of the sentence that scores highest when it stands alone."""
        sentences = [found for found in _SENTENCE.finditer(visible) if found[0].strip('_ "`')]
        del sentences[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
        if len(sentences) > 1:
            return max(sentences, key=lambda found: self.score(found[0])).span()
        return sentences[0].span() if sentences else (0, len(visible))
