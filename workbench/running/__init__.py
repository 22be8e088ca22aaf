"""Runs in the background: scheduling, retries, pacing and the budget."""
