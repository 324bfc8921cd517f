"""People's judgements of messages, from which a replay's precision is worked out."""
