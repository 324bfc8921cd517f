"""Runs cards over archives, on as many processes or machines as there are.

`runner` directs two passes. `first_pass` reads the archives in any order, counts them, runs the cards that need no
memory and sets aside what the others need. `second_pass` runs those over whole sessions, in order.

Three short cuts change no result, and each has its own file: `prefilter`, `index_totals` and `duplicates`.
"""
