"""The first layers of a BERT encoder, in numpy. An inference runtime would be larger than all the rest of the extra."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import ThreadpoolController
from tokenizers import Tokenizer

from agentguard.support.forking import ForkSafeLock

if not hasattr(Tokenizer, "compile"):  # A host that lacks the extra may have an older one, for its own models.
    raise ImportError("tokenizers is older than version 1")

Array: TypeAlias = NDArray[Any]

_HEADS = 12
# Time grows with length, so only the start and the end of a long text are read.
_FIRST_TOKENS, _LAST_TOKENS = 32, 16


class Bert:
    """Turns a text into the mean and the maximum, over its tokens, of one layer's feed-forward activations.

    A model's last layers keep a text's topic. These activations say more about what the writer is doing, and sooner.

    Args:
        folder: Holds `model.safetensors` and `tokenizer.json`.
        layers: How many layers to run.
        prefix: What the model was trained to find before each text.
    """

    def __init__(self, folder: Path, layers: int, prefix: str) -> None:
        self._layers = [f"encoder.layer.{number}." for number in range(layers)]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        *self._opening, self._closing = self._tokenizer.encode(prefix, padding=None).ids
        self._weights: dict[str, Array] = {}
        with safe_open(folder / "model.safetensors", "numpy") as file:
            for name in file.keys():  # noqa: SIM118
                if name.startswith("embeddings."):
                    self._weights[name] = file.get_tensor(name)
                elif name.startswith(tuple(self._layers)):
                    self._weights[name] = np.ascontiguousarray(file.get_tensor(name).T)
        self._threads = ThreadpoolController()
        self._lock = ForkSafeLock()

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        """Each text's vector, as 16-bit floats. It is the same, bit for bit, in any batch.

        For that, only texts of one length run together, with no padding and on one thread.
        """
        tokens = [self._tokens(text) for text in texts]
        by_length = defaultdict(list)
        for position, ids in enumerate(tokens):
            by_length[len(ids)].append(position)
        vectors: dict[int, Array] = {}
        with self._lock, self._threads.limit(limits=1, user_api="blas"):
            for positions in by_length.values():
                vectors.update(zip(positions, self._run(np.array([tokens[at] for at in positions])), strict=True))
        return [vectors[position].astype("<f2").tobytes() for position in range(len(texts))]

    def _tokens(self, text: str) -> list[int]:
        ids = list(self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids)
        del ids[_FIRST_TOKENS:-_LAST_TOKENS]
        return [*self._opening, *ids, self._closing]

    def _run(self, ids: Array) -> Array:
        states = self._weights["embeddings.word_embeddings.weight"][ids]
        states += self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalise(states, "embeddings")
        for layer in self._layers:
            states = self._add(states, self._attend(states, layer), layer + "attention.output")
            activations = _gelu(self._dense(states, layer + "intermediate.dense"))
            if layer != self._layers[-1]:
                states = self._add(states, activations, layer + "output")
        return np.hstack([activations.mean(axis=1), activations.max(axis=1)])

    def _attend(self, states: Array, layer: str) -> Array:
        query, key, value = (
            self._dense(states, f"{layer}attention.self.{part}").reshape(*states.shape[:2], _HEADS, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        return np.asarray((shares @ value).swapaxes(1, 2).reshape(states.shape))

    def _add(self, states: Array, update: Array, name: str) -> Array:
        return self._normalise(states + self._dense(update, name + ".dense"), name)

    def _dense(self, states: Array, name: str) -> Array:
        result: Array = states @ self._weights[name + ".weight"]
        result += self._weights[name + ".bias"]
        return result

    def _normalise(self, states: Array, name: str) -> Array:
        states -= states.mean(axis=-1, keepdims=True)
        states /= np.sqrt((states * states).mean(axis=-1, keepdims=True) + 1e-12)
        states *= self._weights[name + ".LayerNorm.weight"]
        states += self._weights[name + ".LayerNorm.bias"]
        return states


def _gelu(values: Array) -> Array:
    """The usual approximation by tanh. It works in place, since new arrays of this size cost more than the sums."""
    result: Array = values * values
    result *= 0.0356774
    result += 0.7978846
    result *= values
    np.tanh(result, out=result)
    result += 1
    result *= values
    result *= 0.5
    return result
