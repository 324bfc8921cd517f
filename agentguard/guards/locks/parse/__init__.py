"""Finds the prohibitions in the operator's words."""
