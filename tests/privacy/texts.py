"""Shorthand for the privacy tests."""

import random

from agentguard.privacy import Screen
from benchmarks.figures.eligibility import fill


def made(template):
    return fill(template, random.Random(template))


def kinds(value, **terms):
    return {finding.kind for finding in Screen(**terms).findings(value)}
