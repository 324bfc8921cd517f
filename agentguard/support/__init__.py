"""Plumbing that knows nothing of guards: files, parsing, tables and statistics."""
