"""How well a score ranks the includes, and where to cut it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.errors import InputError
from workbench.reviewing import columns
from workbench.wording import plural

if TYPE_CHECKING:
    import pandas as pd

Scored = tuple[float, bool]  # a record's score, and whether it is an include


class Step(NamedTuple):
    """All the records that score this much or more."""

    score: float
    kept: int
    found: int  # the includes among them


def steps(scored: Iterable[Scored]) -> list[Step]:
    """One step for each distinct score, highest first, so that the order of tied records never matters."""
    counts = Counter(scored)
    made, kept, found = [], 0, 0
    for score in sorted({score for score, _ in counts}, reverse=True):
        found += counts[score, True]
        kept += counts[score, True] + counts[score, False]
        made.append(Step(score, kept, found))
    return made


def _rises(ranking: Sequence[Step]) -> Iterable[tuple[Step, Step]]:
    return zip((Step(math.inf, 0, 0), *ranking), ranking, strict=False)


def one_class(records: int, includes: int) -> str | None:
    """Why these labels cannot judge a ranking, if they cannot."""
    if not records:
        return "no record has both a label and a score"
    if includes in (0, records):
        return f"none of the labelled records is an {'exclude' if includes else 'include'}"
    return None


def auc(ranking: Sequence[Step]) -> float:
    """The chance that an include outranks an exclude; a tie counts half."""
    _, records, includes = ranking[-1]
    area = sum(
        (step.kept - step.found - before.kept + before.found) * (step.found + before.found)
        for before, step in _rises(ranking)
    )
    return area / (2 * includes * (records - includes))


def _needed(includes: int, recall: float) -> int:
    # Without the rounding, 0.55 * 100 would ask for 56.
    return max(1, math.ceil(round(recall * includes, 9)))


def wss(ranking: Sequence[Step], recall: float = 0.95) -> float:
    """Work saved over sampling when reading from the top, averaged over every order of tied records."""
    _, records, includes = ranking[-1]
    needed = _needed(includes, recall)
    before, step = next(pair for pair in _rises(ranking) if pair[1].found >= needed)
    spacing = (step.kept - before.kept + 1) / (step.found - before.found + 1)
    return recall - (before.kept + (needed - before.found) * spacing) / records


def curves(ranking: Sequence[Step]) -> dict[str, dict[str, list[float]]]:
    """The ROC and recall curves, without the points that lie along a flat stretch."""
    _, records, includes = ranking[-1]
    points = [Step(math.inf, 0, 0), *ranking]
    inner = (b for a, b, c in zip(points, points[1:], points[2:], strict=False) if a.found != c.found)
    corners = [points[0], *inner, points[-1]]
    recall = [step.found / includes for step in corners]
    false_alarms = [(step.kept - step.found) / (records - includes) for step in corners]
    return {
        "roc": {"false_positive_rate": false_alarms, "sensitivity": recall},
        "recall_curve": {"share_read": [step.kept / records for step in corners], "recall": list(recall)},
    }


def check_targets(target_recall: float, confidence: float) -> None:
    if not (isinstance(target_recall, Real) and 0 < target_recall <= 1):
        raise InputError(f"The target recall must be above 0 and at most 1, such as 0.95, not {target_recall!r}.")
    if not (isinstance(confidence, Real) and 0 < confidence < 1):
        raise InputError(f"The confidence must be between 0 and 1, such as 0.95, not {confidence!r}.")


def _safe_rank(includes: int, recall: float, confidence: float) -> int:
    """The largest k for which cutting at the k-th lowest include keeps `recall` of new ones; 0 if there is none.

    That cut is safe when k or more of the labelled includes fall in the lowest (1 - recall) of all includes'
    scores, which is a binomial event whatever their distribution. Ties only make it safer.
    """
    from scipy.special import bdtrc

    rank = 0
    while rank < includes and bdtrc(rank, includes, 1 - recall) >= confidence - 1e-12:
        rank += 1
    return rank


def _cut(ranking: Sequence[Step], needed: int) -> dict[str, Any]:
    _, records, includes = ranking[-1]
    step = next(step for step in ranking if step.found >= needed)
    return {
        "threshold": step.score,
        "recall": step.found / includes,
        "precision": step.found / step.kept,
        "n_included": step.kept,
        "wss": step.found / includes - step.kept / records,
    }


def suggest(ranking: Sequence[Step], target_recall: float, confidence: float) -> dict[str, Any]:
    check_targets(target_recall, confidence)
    recall, confidence = float(target_recall), float(confidence)
    records, includes = ranking[-1][1:] if ranking else (0, 0)
    enough = None if recall == 1 else max(1, math.ceil(round(math.log1p(-confidence) / math.log(recall), 9)))
    more = None if enough is None else max(0, enough - includes)
    result: dict[str, Any] = dict.fromkeys(("threshold", "recall", "precision", "n_included", "wss", "recommended"))
    result |= {"more_includes_needed": more, "target_recall": recall, "confidence": confidence}
    result |= {"n_records": records, "n_includes": includes}
    if why := one_class(records, includes):
        return result | {"note": f"A cut-off cannot be computed: {why}."}
    result |= _cut(ranking, _needed(includes, recall))
    promise = f"at least {recall * 100:g}% of the includes among new records, with {confidence * 100:g}% confidence"
    if rank := _safe_rank(includes, recall, confidence):
        result["recommended"] = _cut(ranking, includes - rank + 1)
        note = f"The recommended cut-off keeps {promise}, if the labelled records are a random sample of them."
        if result["recommended"]["n_included"] == records:
            note += " It does so by keeping every record, so it saves no reading."
    elif more is None:
        note = "No number of labels can show that a cut-off keeps every include among new records. Aim below 100%."
    else:
        note = (
            f"No cut-off can be recommended yet. To keep {promise}, it needs {plural(more, 'more labelled include')}."
        )
    return result | {"note": note}


def _cells(df: "pd.DataFrame", name: str) -> dict[int, Any]:
    """The cells that are not empty, by row number."""
    names = list(df.columns)
    if name not in names:
        raise InputError(f'There is no column "{name}". Choose one of: {", ".join(map(str, names[:30]))}.')
    if names.count(name) > 1:
        raise InputError(f'Several columns are named "{name}". Rename all but one.')
    cells = zip(df[name].tolist(), df[name].isna().tolist(), strict=True)
    return {row: cell for row, (cell, empty) in enumerate(cells, 1) if not empty}


def _score(column: str, row: int, cell: Any) -> float:
    try:
        if math.isfinite(number := float(cell)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f'Column "{column}" holds "{str(cell)[:40]}" in record {row}. Use a number, or leave it blank.')


def suggest_threshold(
    df: "pd.DataFrame",
    probability_column: str,
    label_column: str,
    target_recall: float = 0.95,
    confidence: float = 0.95,
) -> dict[str, Any]:
    """The highest cut-off that reaches the target recall on these labels, and a `recommended` one for new records.

    A record is kept when its score is at or above the cut-off. Rows with no score, no label or the label
    "unsure" are counted in `n_left_out`. What cannot be computed is None, and `note` says why.
    """
    import pandas as pd

    if not isinstance(df, pd.DataFrame):
        raise InputError("suggest_threshold needs a pandas DataFrame, such as project.results().")
    scores = {
        row: _score(probability_column, row, cell)
        for row, cell in _cells(df, probability_column).items()
        if str(cell).strip().lower() not in columns.BLANKS
    }
    labels = columns.verdicts(label_column, {row: str(cell) for row, cell in _cells(df, label_column).items()})
    scored = [(scores[row], label == "include") for row, label in labels.items() if row in scores and label != "unsure"]
    return suggest(steps(scored), target_recall, confidence) | {"n_left_out": len(df) - len(scored)}
