"""The result of Project.evaluate as HTML and charts, for the app and the notebook."""

from collections.abc import Mapping
from html import escape
from typing import Any

import plotly.graph_objects as go

from workbench.analysis.accuracy import NOT_COMPUTED, cost_text, number_text, percent
from workbench.components import charts, markup
from workbench.wording import plural

Result = Mapping[str, Any]


def raters(result: Result) -> list[Result]:
    return [result["panel"], *result["reviewers"]]


def headline(result: Result) -> str:
    panel = result["panel"]
    share, missed = panel["sensitivity"], panel["false_negatives"]
    if share["value"] is None:
        return markup.notice("The panel has judged no labelled include, so what it misses cannot be computed.")
    message = (
        f"The panel kept {share['count']:,} of {plural(share['total'], 'include')} and missed {missed or 'none'}. "
        f"On records like these it probably keeps between {percent(share['low'])} and {percent(share['high'])} "
        "of the includes."
    )
    return markup.notice(message, "warning" if missed else "info")


def _share(share: Result) -> str:
    if share["value"] is None:
        return NOT_COMPUTED
    detail = f"{share['count']:,} of {share['total']:,}; {percent(share['low'])} to {percent(share['high'])}"
    return f'<b>{percent(share["value"])}</b><br><span class="rw-quiet">{detail}</span>'


def figures(result: Result) -> str:
    header = ("Who", "Includes kept (sensitivity)", "Excludes dropped (specificity)")
    rows = [
        (
            markup.text(row["name"]),
            *(_share(row[name]) for name in ("sensitivity", "specificity", "precision")),
            markup.text(cost_text(row)),
            f"{row['pending']:,}",
        )
        for row in raters(result)
    ]
    affected: dict[str, list[str]] = {}
    for row in raters(result):
        for note in row["notes"]:
            affected.setdefault(note, []).append(row["name"])
    notes = [result["counting"], *(f"{', '.join(names)}: {note}" for note, names in affected.items())]
    return markup.raw_table(
        (*header, "Kept that are includes (precision)", "Cost per include kept", "No verdict, left out"), rows
    ) + "".join(markup.paragraph(note, "rw-quiet") for note in notes)


def ranking(result: Result) -> str:
    rows = [(row["name"], row["ranked"], number_text(row["auc"], 3), percent(row["wss_95"])) for row in raters(result)]
    return markup.table(("Who", "Records ranked", "AUC", "Reading saved (WSS@95)"), rows) + markup.paragraph(
        "AUC is the chance that an include is ranked above an exclude: 0.5 is guessing and 1 is perfect. WSS@95 is "
        "the share of the records that you would be spared by reading from the top, instead of in random order, "
        "until 95% of the includes are found.",
        "rw-quiet",
    )


def _curves(result: Result, curve: str, keys: tuple[str, str], title: str, x: str) -> go.Figure:
    lines = [
        go.Scatter(
            x=row[curve][keys[0]],
            y=row[curve][keys[1]],
            name=escape(row["name"]),
            mode="lines",
            line={"width": 4 if row is result["panel"] else 2},
        )
        for row in raters(result)
        if row[curve]
    ]
    chance = go.Scatter(x=(0, 1), y=(0, 1), name="Guessing", mode="lines", line={"dash": "dot", "color": "#999999"})
    made = charts.figure(title, [*lines, chance], x, "Includes found")
    return made.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%")


def recall_chart(result: Result) -> go.Figure:
    return _curves(result, "recall_curve", ("share_read", "recall"), "Reading from the top", "Records read")


def roc_chart(result: Result) -> go.Figure:
    return _curves(result, "roc", ("false_positive_rate", "sensitivity"), "ROC curve", "Excludes wrongly kept")


def missed(row: Result, limit: int = 500) -> str:
    entries = row["missed"]
    if not entries:
        judged = row["sensitivity"]["total"]
        said = f"missed none of {plural(judged, 'labelled include')}" if judged else "judged no labelled include"
        return markup.paragraph(f"{row['name']} {said}.")
    table = markup.table(("Record", "Title"), [(str(entry["id"]), entry["title"]) for entry in entries[:limit]])
    more = f"The first {limit:,} of {len(entries):,}. The download has them all."
    return table + (markup.paragraph(more, "rw-quiet") if len(entries) > limit else "")


def shared_misses(result: Result) -> str:
    rows = [
        (
            f"{pair['first']} and {pair['second']}",
            pair["includes"],
            f"{pair['first_missed']:,} and {pair['second_missed']:,}",
            pair["both_missed"],
            number_text(pair["expected_by_chance"], 1),
        )
        for pair in result["pairs"]
        if pair["includes"]
    ]
    if not rows:
        return markup.paragraph("This needs two reviewers who have judged the same labelled includes.")
    header = ("Pair", "Includes both judged", "Each missed", "Both missed", "Expected by chance")
    return markup.table(header, rows) + markup.paragraph(
        "A second reviewer helps only where it catches what the first one missed. If both miss more than chance "
        "would give, they share blind spots, and their agreeing is little comfort.",
        "rw-quiet",
    )


def cutoffs(result: Result) -> str:
    cutoff = result["cutoff"]
    if cutoff["threshold"] is None:
        return markup.notice(cutoff["note"])
    rows = [
        (
            *(name, f"{cut['threshold']:g}", percent(cut["recall"]), percent(cut["precision"])),
            *(f"{cut['n_included']:,} of {cutoff['n_records']:,}", percent(cut["wss"])),
        )
        for name, cut in (("Recommended", cutoff["recommended"]), ("Highest on these labels", cutoff))
        if cut
    ]
    header = ("Choice", "Cut-off", "Includes kept (recall)", "Precision", "Records kept", "Reading saved")
    caution = "The highest cut-off only just reaches the target here, and often falls short on new records."
    return markup.table(header, rows) + markup.paragraph(f"{cutoff['note']} {caution}")
