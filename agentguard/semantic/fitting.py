"""Fits a trigger's learned weights to labelled vectors, and sets its threshold. It knows nothing of files or text."""

import math
from typing import NamedTuple

import numpy as np

from agentguard.semantic.bert import Array

UNLABELLED = -1
ALWAYS_FITTED = -1  # As a fold: the row is in every fit, and in no figure.

_PENALTY = 3  # Over the root of the number of labels, since the fewer they are, the less they should be trusted.
# Most messages should not fire, so some unlabelled ones stand in as faint negatives. They show what is ordinary.
_STAND_INS, _STAND_IN_WEIGHT = 800, 0.1
# What is believed before any label, and how far from it labels may lead: the terms' part, the meaning's, the bias.
_BLEND_PRIOR, _BLEND_SPREAD = np.array([1.3, 1.0, 0.0]), np.array([0.25, 0.25, 5.0])
_LEAST_BLEND = 0.05
_LEAST_ODDS = math.log(0.05)  # Below these odds nothing fires, even if there are false fires to spare.


class Examples(NamedTuple):
    """Distinct messages, a row each.

    Attributes:
        vectors: From the encoder.
        margins: By how much the trigger that is learned from passes its threshold, in units of that threshold.
        labels: 1 if it should fire, 0 if not, or `UNLABELLED`.
        folds: Rows of one fold are left out together, and scored by a fit to the others.
        counts: How often each occurs in a fair sample of messages. The threshold is set on those.
    """

    vectors: Array
    margins: Array
    labels: Array
    folds: Array
    counts: Array


class Fit(NamedTuple):
    """A message should fire if `margin + vector @ weights + bias` is at least 0.

    Attributes:
        weights: One for each number of a vector.
        bias: It holds the threshold.
        unseen: That sum for each example, from a fit that had none of its fold. NaN if it is `ALWAYS_FITTED`.
        doubt: How unsure the fit is of each example. The highest is the most worth asking about.
        false_fires: The share of the messages that should not fire on which it is expected to.
    """

    weights: Array
    bias: float
    unseen: Array
    doubt: Array
    false_fires: float


def fit(examples: Examples, false_fires: float) -> Fit:
    """Fits the meaning alone, then how much it counts beside the terms, then the threshold.

    The last two use only scores from fits that had not seen the message. The weights are the mean of those fits.

    Args:
        examples: The messages, of which some are labelled.
        false_fires: The share of the messages that should not fire on which it may.
    """
    centre = examples.vectors.mean(axis=0)
    scale = (examples.vectors.std(axis=0) + 1e-3) * math.sqrt(len(centre))
    features = (examples.vectors - centre) / scale
    scored = examples.folds != ALWAYS_FITTED
    meanings = np.full(len(features), np.nan)
    directions = []
    for fold in np.unique(examples.folds[scored]):
        left_out = examples.folds == fold
        directions.append(_direction(features, examples.labels, ~left_out))
        meanings[left_out] = features[left_out] @ directions[-1]
    direction = np.mean(directions, axis=0)

    terms_part, meaning_part, bias = _blend(examples, meanings, scored & (examples.labels != UNLABELLED))
    odds = terms_part * examples.margins + meaning_part * meanings + bias
    cut, expected = _threshold(odds[scored], examples.labels[scored], examples.counts[scored], false_fires)
    weights = direction / scale * (meaning_part / terms_part)
    return Fit(
        weights=weights,
        bias=float((bias - cut) / terms_part - centre @ weights),
        unseen=(odds - cut) / terms_part,
        doubt=-np.abs(terms_part * examples.margins + meaning_part * (features @ direction) + bias),
        false_fires=expected,
    )


def separation(scores: Array, labels: Array) -> float:
    """By how many standard errors the positives outrank the negatives: the Mann-Whitney test's z."""
    positives, negatives = scores[labels == 1], np.sort(scores[labels == 0])
    pairs = len(positives) * len(negatives)
    wins = (negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")).sum() / 2
    return float((wins - pairs / 2) / math.sqrt(pairs * (len(positives) + len(negatives) + 1) / 12))


def _direction(features: Array, labels: Array, usable: Array) -> Array:
    """Weights that rank the positives first, scaled so that the messages' scores have a spread of 1."""
    if not (usable & (labels == 1)).any():
        return np.zeros(features.shape[1], np.float32)
    stand_ins = np.random.default_rng(0).permutation(np.flatnonzero(usable & (labels == UNLABELLED)))[:_STAND_INS]
    rows = np.concatenate([np.flatnonzero(usable & (labels != UNLABELLED)), stand_ins])
    importance = np.select([labels[rows] == 1, labels[rows] == 0], [2, 1], _STAND_IN_WEIGHT)
    with_bias = np.column_stack([features[rows], np.full(len(rows), 0.3, np.float32)])
    penalty = _PENALTY / math.sqrt(len(rows) - len(stand_ins))
    direction = _logistic(with_bias, labels[rows] == 1, importance, penalty)[:-1]
    return np.asarray(direction / ((features @ direction).std() + 1e-9))


def _blend(examples: Examples, meanings: Array, rows: Array) -> tuple[float, float, float]:
    """How much the terms and the meaning each count towards the log odds, and the bias."""
    parts = np.column_stack([examples.margins, meanings, np.ones(len(meanings))])[rows]
    change = _logistic(parts * _BLEND_SPREAD, examples.labels[rows], np.ones(len(parts)), 1, parts @ _BLEND_PRIOR)
    terms_part, meaning_part, bias = _BLEND_PRIOR + change * _BLEND_SPREAD
    return max(terms_part, _LEAST_BLEND), max(meaning_part, _LEAST_BLEND), bias


def _threshold(odds: Array, labels: Array, counts: Array, false_fires: float) -> tuple[float, float]:
    """The lowest log odds at which to fire, and the share of false fires to expect there.

    An unlabelled message counts as a negative by the chance that it is one.
    """
    order = np.argsort(-odds)
    negatives = (counts * np.where(labels == UNLABELLED, 1 - _chance(odds), labels == 0))[order]
    shares = np.cumsum(negatives) / max(negatives.sum(), 1e-9)
    too_many = odds[order][shares > false_fires]
    cut = float(too_many.max(initial=_LEAST_ODDS)) + 0.01
    return cut, float(shares[odds[order] >= cut].max(initial=0))


def _logistic(features: Array, wanted: Array, importance: Array, penalty: float, offset: Array | float = 0) -> Array:
    """Logistic regression with a squared penalty, by Nesterov's accelerated descent."""
    probe = np.ones(features.shape[1], features.dtype)
    importance = importance.astype(features.dtype)
    for _ in range(20):  # The power method finds the steepest curvature, which limits the step.
        probe = features.T @ (importance * (features @ (probe / (np.linalg.norm(probe) + 1e-9))))
    curvature = 0.3 * float(np.linalg.norm(probe)) + penalty
    root = math.sqrt(curvature / penalty)
    weights = ahead = np.zeros_like(probe)
    for _ in range(int(8 * root)):
        errors = (importance * (_chance(features @ ahead + offset) - wanted)).astype(features.dtype)
        stepped = ahead - (features.T @ errors + penalty * ahead) / curvature
        weights, ahead = stepped, stepped + (root - 1) / (root + 1) * (stepped - weights)
    return weights


def _chance(odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))
