"""A small invented review, with its protocol."""

from pathlib import Path

RECORDS = Path(__file__).with_name("records.csv")
PROTOCOL = Path(__file__).with_name("protocol.toml")
