"""Runs cards over archives, on as many processes or machines as there are."""
