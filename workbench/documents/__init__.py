"""Full texts: reading files, matching them to records, and searching their passages."""
