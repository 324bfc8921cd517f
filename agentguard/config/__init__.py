"""What a workspace's files set up: cards, their modes, and the rules that say who wrote a message."""
