"""Decides whether what a call does breaks a lock."""
