"""Reading scores, verdicts and labels that came with the data."""

from collections.abc import Mapping

from workbench.errors import InputError
from workbench.protocol import Reviewer
from workbench.storage.reviews import Answer

BLANKS = {"", "na", "n/a", "nan", "none", "null", "pending"}
VERDICT_WORDS = {
    **dict.fromkeys(("include", "included", "yes", "y", "true", "relevant", "1", "1.0"), "include"),
    **dict.fromkeys(("exclude", "excluded", "no", "n", "false", "irrelevant", "0", "0.0"), "exclude"),
    **dict.fromkeys(("unsure", "maybe", "unclear", "uncertain", "undecided"), "unsure"),
}
SCORE_OF = {"include": 5, "unsure": 3, "exclude": 1}


def verdicts(column: str, cells: Mapping[int, str]) -> dict[int, str]:
    """The verdict in each cell that is not blank, by record id."""
    found = {}
    for record_id, cell in cells.items():
        word = cell.strip().lower()
        if word in VERDICT_WORDS:
            found[record_id] = VERDICT_WORDS[word]
        elif word not in BLANKS:
            raise InputError(
                f'Column "{column}" holds "{cell[:40]}" in record {record_id}. '
                "Use 1/0, yes/no, include/exclude or unsure, or leave the cell blank."
            )
    return found


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def answers(reviewer: Reviewer, cells: Mapping[int, str]) -> dict[int, Answer]:
    """A column reviewer's answer for each record. A blank cell abstains."""
    filled = {record_id: cell.strip() for record_id, cell in cells.items() if cell.strip().lower() not in BLANKS}
    numbers = {_number(cell) for cell in filled.values()} - {None}
    reading = reviewer.column_values
    if reading == "auto":
        if numbers == {1}:
            raise InputError(
                f'The only number in column "{reviewer.column}" is 1, which means include as a verdict and exclude '
                f'as a score. Set column_values of reviewer "{reviewer.name}" to "verdicts" or "scores".'
            )
        reading = "verdicts" if numbers <= {0, 1} else "scores"
    if reading == "verdicts":
        scores = {record_id: SCORE_OF[word] for record_id, word in verdicts(reviewer.column, filled).items()}
    else:
        scores = {record_id: _score(reviewer.column, record_id, cell) for record_id, cell in filled.items()}
    return {
        record_id: Answer({"evaluation": score}, score, None if score is None else (score - 1) / 4)
        for record_id in cells
        for score in [scores.get(record_id)]
    }


def _score(column: str, record_id: int, cell: str) -> int:
    number = _number(cell)
    if number is None and cell.lower() in VERDICT_WORDS:
        return SCORE_OF[VERDICT_WORDS[cell.lower()]]
    if number is None or number not in (1, 2, 3, 4, 5):
        raise InputError(
            f'Column "{column}" holds "{cell[:40]}" in record {record_id}. A column reviewer needs whole scores '
            "from 1 to 5, or verdicts (include, exclude, unsure, or 1 and 0). Correct the file, or choose another."
        )
    return int(number)
