"""The panel and each reviewer against labels: what they kept, what they missed, and what it cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from workbench.analysis import examples, people, thresholds
from workbench.analysis.verdicts import Board
from workbench.errors import InputError
from workbench.reviewing import columns
from workbench.storage import calls, imports, records
from workbench.storage.calls import Spending
from workbench.storage.database import Connection
from workbench.wording import money, plural

FEWEST_RANKED = 10
COUNTING = (
    "A record counts as kept if the verdict is include or unsure, because a person will then read it. The panel is "
    "judged on its own verdict, before anyone overrode it. Ranges are exact 95% confidence intervals."
)
_PRIORITISED = ("likely", "included", "excluded", "unsure", "disagreements")


@dataclass
class Labels:
    included: dict[int, bool] = field(default_factory=dict)  # by screened record
    left_out: Counter[str] = field(default_factory=Counter)  # by cause
    warnings: dict[str, str] = field(default_factory=dict)


@dataclass
class _Rater:
    """What the panel, or one reviewer, said of the labelled records."""

    name: str
    kept: dict[int, bool] = field(default_factory=dict)
    priorities: dict[int, float] = field(default_factory=dict)
    reviews: Counter[str] = field(default_factory=Counter)  # behind `kept`, by reviewer


def from_column(connection: Connection, board: Board, column: str) -> Labels:
    known = imports.columns(connection)
    if column not in known:
        cure = f"Choose one of: {', '.join(known[:30])}." if known else "Import a table that has it."
        raise InputError(f'There is no column "{column}" to take labels from. {cure}')
    groups = {key: kept for key, kept in records.kept_ids(connection).items() if kept in board.states}
    cells = {key: row[column] for key, row in records.cells(connection, groups, [column], as_imported=True).items()}
    said: dict[int, tuple[str, ...]] = defaultdict(tuple)
    for record_id, verdict in columns.verdicts(column, cells).items():
        said[groups[record_id]] += (verdict,)
    labels = Labels()
    for record_id, verdicts in said.items():
        if "include" not in verdicts and "exclude" not in verdicts:
            labels.left_out["unsure"] += 1
        else:
            # The second copy of an included study is often labelled exclude just for being a copy.
            labels.included[record_id] = "include" in verdicts
    if clashes := sum("include" in verdicts and "exclude" in verdicts for verdicts in said.values()):
        labels.warnings["duplicates_differ"] = (
            f"In {plural(clashes, 'group')} of duplicates the labels differ. Each counts as an include."
        )
    reviewers = (seat.reviewer for seat in board.panel.seats)
    if readers := {entry.name for entry in reviewers if column in entry.chosen_columns}:
        labels.warnings["reads_label"] = (
            f'The label column "{column}" is itself read by a reviewer ({", ".join(sorted(readers))}), so that '
            "reviewer's figures and the panel's say nothing of how well they screen."
        )
    return labels


def from_people(board: Board) -> Labels:
    labels = Labels()
    prioritised = swayed = 0
    for record_id in sorted(board.decided):
        said = people.without_bulk(board.states[record_id].people, board.panel.stage)
        read = said.standing
        if not read or said.verdict == "unsure":
            labels.left_out["bulk" if not read else "conflict" if said.conflict else "unsure"] += 1
            continue
        labels.included[record_id] = said.verdict == "include"
        prioritised += any(decision.queue in _PRIORITISED or decision.origin == "search" for decision in read)
        swayed += any(decision.saw_models for decision in read)
    if prioritised:
        labels.warnings["prioritised"] = (
            f"{prioritised:,} of the {len(labels.included):,} labels came from a prioritised queue or a search, not "
            "a random sample. The includes that reviewers miss are the least likely to have been read, so "
            "sensitivity may look far better than it is, and no cut-off can be trusted. An audit measures what "
            "was missed."
        )
    if swayed:
        labels.warnings["saw_models"] = (
            f"{plural(swayed, 'record')} had the reviewers' verdicts on show when people decided, which tends to "
            "make the two agree."
        )
    return labels


def proportion(count: int, total: int) -> dict[str, Any]:
    """A share with its Clopper-Pearson 95% interval."""
    from scipy.special import betaincinv

    if not total:
        return {"value": None, "low": None, "high": None, "count": count, "total": total}
    low = float(betaincinv(count, total - count + 1, 0.025)) if count else 0.0
    high = float(betaincinv(count + 1, total - count, 0.975)) if count < total else 1.0
    return {"value": count / total, "low": low, "high": high, "count": count, "total": total}


def classification(pairs: Iterable[tuple[bool, bool]]) -> dict[str, Any]:
    """Figures from each record's (is an include, was kept)."""
    cells = Counter(pairs)
    found, missed, extra, dropped = cells[True, True], cells[True, False], cells[False, True], cells[False, False]
    includes, excludes = found + missed, extra + dropped
    precision = proportion(found, found + extra)
    notes = []
    if not cells:
        notes.append("Sensitivity, specificity and precision cannot be computed: no labelled record has a verdict.")
    elif why := thresholds.one_class(includes + excludes, includes):
        notes.append(f"{'Specificity' if includes else 'Sensitivity'} and precision cannot be computed: {why}.")
        precision |= dict.fromkeys(("value", "low", "high"))
    elif not found + extra:
        notes.append("Precision cannot be computed: no record was kept.")
    return {
        "records": includes + excludes,
        "true_positives": found,
        "false_negatives": missed,
        "false_positives": extra,
        "true_negatives": dropped,
        "sensitivity": proportion(found, includes),
        "specificity": proportion(dropped, excludes),
        "precision": precision,
        "notes": notes,
    }


def _raters(board: Board, labelled: Iterable[int]) -> tuple[_Rater, list[_Rater]]:
    panel = _Rater("Panel")
    seats = {seat: _Rater(board.panel.label(seat)) for seat in board.panel.seats}
    behind_panel = []
    for record_id in labelled:
        outcome = board.states[record_id].panel
        if settled := outcome.verdict != "pending":
            panel.kept[record_id] = outcome.verdict != "exclude"
        waiting = False
        for vote in outcome.votes:
            if not vote.review:
                waiting |= vote.state == "pending"
                continue
            rater = seats[vote.seat]
            if settled:
                behind_panel.append(vote.seat)
            if vote.verdict:
                rater.kept[record_id] = vote.verdict != "exclude"
            if vote.review.priority is not None:
                rater.priorities[record_id] = vote.review.priority
        # A priority that still waits for a review will move. One whose reviewers all abstained will not.
        if outcome.priority is not None and not waiting:
            panel.priorities[record_id] = outcome.priority
    for seat, count in Counter(behind_panel).items():
        panel.reviews[seat.reviewer.name] += count
    for seat, rater in seats.items():
        rater.reviews[seat.reviewer.name] = len(rater.kept)
    return panel, list(seats.values())


def _ranking(rater: _Rater, included: Mapping[int, bool]) -> list[thresholds.Step]:
    return thresholds.steps((priority, included[key]) for key, priority in rater.priorities.items())


def _cost(rater: _Rater, found: int, spending: Sequence[Spending], reviews: Counter[str]) -> dict[str, Any]:
    """Spending is shared evenly over a reviewer's reviews, so that unlabelled records do not inflate the figure."""
    own = [entry for entry in spending if rater.reviews[entry.reviewer]]
    unpriced = sum(entry.unpriced_calls for entry in own)
    cost = sum((entry.cost_usd * rater.reviews[entry.reviewer] / reviews[entry.reviewer] for entry in own), 0.0)
    return {
        "cost_usd": None if unpriced else cost,
        "unpriced_calls": unpriced,
        "cost_per_include_usd": cost / found if found and not unpriced else None,
    }


def _figures(rater: _Rater, included: Mapping[int, bool], titles: Mapping[int, str]) -> dict[str, Any]:
    row = {"name": rater.name, **classification((included[key], kept) for key, kept in rater.kept.items())}
    row |= {"pending": len(included) - len(rater.kept), "ranked": len(rater.priorities)}
    row |= dict.fromkeys(("auc", "wss_95", "roc", "recall_curve"))
    why = thresholds.one_class(len(rater.priorities), sum(included[key] for key in rater.priorities))
    if why or len(rater.priorities) < FEWEST_RANKED:
        why = why or f"they need at least {FEWEST_RANKED} labelled records with a score"
        row["notes"].append(f"AUC, WSS@95 and the curves cannot be computed: {why}.")
    else:
        ranking = _ranking(rater, included)
        row |= {"auc": thresholds.auc(ranking), "wss_95": thresholds.wss(ranking), **thresholds.curves(ranking)}
    missed = sorted(key for key, kept in rater.kept.items() if included[key] and not kept)
    return row | {"missed": [{"id": key, "title": titles[key]} for key in missed]}


def _shared_misses(first: _Rater, second: _Rater, includes: Iterable[int]) -> dict[str, Any]:
    both = [(not first.kept[key], not second.kept[key]) for key in includes if key in first.kept and key in second.kept]
    by_first, by_second = sum(pair[0] for pair in both), sum(pair[1] for pair in both)
    return {
        "first": first.name,
        "second": second.name,
        "includes": len(both),
        "first_missed": by_first,
        "second_missed": by_second,
        "both_missed": sum(map(all, both)),
        "expected_by_chance": by_first * by_second / len(both) if both else None,
    }


def _warnings(board: Board, labels: Labels) -> dict[str, str]:
    warnings = dict(labels.warnings)
    if 0 < len(labels.included) < len(board.states):
        warnings["partly_labelled"] = (
            f"Only {len(labels.included):,} of the {len(board.states):,} records have a usable label. The figures "
            "hold for the rest only if those were picked at random."
        )
    if (cutoff := board.panel.protocol.priority_cutoff) is not None:
        warnings["cutoff_applied"] = (
            f"The panel's rule is a cut-off of {cutoff:g}. If it was chosen on these same labels, the panel's "
            "figures are optimistic: expect it to do worse on new records."
        )
    return warnings


def evaluate(
    connection: Connection, board: Board, whole: Board, label: str | None, target_recall: float, confidence: float
) -> dict[str, Any]:
    """Judge the records of `board`, which in blind mode is a part of `whole`."""
    thresholds.check_targets(target_recall, confidence)
    labels = from_people(board) if label is None else from_column(connection, board, label)
    included = labels.included
    for key in examples.used(board).intersection(included):
        del included[key]
        labels.left_out["example"] += 1
    includes = [key for key, is_include in included.items() if is_include]
    panel, reviewers = _raters(board, included)
    missed = [key for key in includes if not all(rater.kept.get(key, True) for rater in (panel, *reviewers))]
    titles = {record.id: record.title for record in records.load(connection, missed)}
    spending = calls.spending(connection)
    reviews = Counter(
        vote.seat.reviewer.name for state in whole.states.values() for vote in state.panel.votes if vote.review
    )
    rows = []
    for rater in (panel, *reviewers):
        row = _figures(rater, included, titles)
        rows.append(row | _cost(rater, row["true_positives"], spending, reviews))
    left_out = {cause: labels.left_out[cause] for cause in ("unsure", "conflict", "bulk", "example")}
    return {
        "label": label,
        "records": len(board.states),
        "labelled": len(included),
        "includes": len(includes),
        "excludes": len(included) - len(includes),
        "left_out": {"unlabelled": len(board.states) - len(included) - labels.left_out.total(), **left_out},
        "counting": COUNTING,
        "warnings": [{"kind": kind, "message": text} for kind, text in _warnings(board, labels).items()],
        "panel": rows[0],
        "reviewers": rows[1:],
        "pairs": [_shared_misses(first, second, includes) for first, second in combinations(reviewers, 2)],
        "cutoff": thresholds.suggest(_ranking(panel, included), target_recall, confidence),
        "applied_cutoff": board.panel.protocol.priority_cutoff,
    }


# The command and the page word the figures alike.
NOT_COMPUTED = "cannot be computed"
_CAUSES = {
    "unlabelled": "without a label",
    "unsure": "labelled unsure",
    "conflict": "on which people differ",
    "bulk": "decided in bulk",
    "example": "shown to a reviewer as examples",
}


def percent(share: float | None) -> str:
    if share is None:
        return NOT_COMPUTED
    # One miss in thousands must not read as none.
    return f"{min(share, 0.999) if share < 1 else share:.1%}"


def share_text(share: Mapping[str, Any]) -> str:
    if share["value"] is None:
        return NOT_COMPUTED
    value, low, high = (percent(share[name]) for name in ("value", "low", "high"))
    return f"{value} ({share['count']:,} of {share['total']:,}; {low} to {high})"


def number_text(value: float | None, digits: int) -> str:
    return NOT_COMPUTED if value is None else f"{value:.{digits}f}"


def cost_text(row: Mapping[str, Any]) -> str:
    if row["unpriced_calls"]:
        return money(0, row["unpriced_calls"])
    if row["cost_per_include_usd"] is None:
        return "no include was kept"
    return money(row["cost_per_include_usd"]) if row["cost_usd"] else "nothing paid here"


def labels_text(result: Mapping[str, Any]) -> str:
    source = "people's decisions" if result["label"] is None else f'the column "{result["label"]}"'
    said = f"Labels from {source}: {plural(result['includes'], 'include')} and {plural(result['excludes'], 'exclude')}."
    left_out = [f"{count:,} {_CAUSES[cause]}" for cause, count in result["left_out"].items() if count]
    return f"{said} Left out: {', '.join(left_out)}." if left_out else said
