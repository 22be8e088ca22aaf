"""Verdicts and statistics, derived from what is stored."""
