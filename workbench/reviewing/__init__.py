"""How one reviewer answers for one record: prompts, answer schemas and checks."""
