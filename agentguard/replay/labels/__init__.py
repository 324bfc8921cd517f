"""Labels say whether a card should fire on a message. A replay's precision and misses are worked out from them."""
