"""The command that judges the reviewers."""
