"""Takes locks, and ends them when the operator does."""
