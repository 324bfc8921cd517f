"""The learned part of a trigger. Only `bert` and `fitting` need the extra `semantic`, and they load on first use."""
