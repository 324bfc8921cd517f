"""Figures and views that are worked out from a replay's `Result`, the labels and the policy.

Start at `backtest`, which runs a replay and gives a `CardReport` for each card.
"""
