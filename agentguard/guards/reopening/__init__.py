"""Keeps why a route was ruled out, so that a withdrawn reason reopens it only when no other stands."""
