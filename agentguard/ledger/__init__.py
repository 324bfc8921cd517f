"""Changes proven by receipts, and the cases, reviews and public ledger that are built on them."""
