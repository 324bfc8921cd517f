"""Turns a replay's fires into rates, a verdict and a page."""
