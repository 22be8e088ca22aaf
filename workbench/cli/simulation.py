"""The command that replays the learning queue."""
