"""One searchable copy of many archives, in SQLite."""
