"""The steps of a review, by the names that both the app and the notebook give them."""

from typing import NamedTuple


class Step(NamedTuple):
    title: str
    purpose: str


STEPS = {
    "data": Step("1. Data", "Upload the records from your searches, as the databases gave them. Every field is kept."),
    "criteria": Step("2. Criteria and reviewers", "Say what belongs in the review, and who should read the records."),
    "run": Step("3. Run", "The reviewers read the records in the background."),
    "results": Step("4. Results", "What the reviewers said, where they disagree, and what it cost."),
    "adjudicate": Step("5. Adjudicate", "Read records and decide them. Your decision beats any model's."),
    "full_text": Step("6. Full text", "Get the full texts of the included records, read them, and decide each one."),
    "report": Step("7. Report", "Download the records with their verdicts, and the report for a journal."),
    "ask": Step("Ask", "Put questions to a reviewer. It searches the texts, and says where it found the answer."),
    "recall": Step("Stopping and audit", "Find out when you can stop reading, and how many studies may be missing."),
    "accuracy": Step(
        "Reviewer accuracy", "How many of the right studies the reviewers keep, and which ones they miss."
    ),
    "team": Step("Team", "Several people can screen at once. Each decision is signed with its author's name."),
    "backup": Step("Backup", "Keep a copy of the whole project somewhere else, in case this computer fails."),
}
