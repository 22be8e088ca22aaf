"""Commands for stopping and audits."""
