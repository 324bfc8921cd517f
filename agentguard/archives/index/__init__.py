"""One searchable copy of many archives, in SQLite.

`updating` writes it, `follow` does so continually, and `search` queries it. Its table of messages is also an archive
that replay reads, so that table is in `formats/index_table.py`.
"""
