"""The command that judges the reviewers."""

import json
import sys
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Option

from workbench.cli.common import AsJson, ProjectPath, cli, open_project
from workbench.wording import plural


@cli.command()
def evaluate(
    project: ProjectPath,
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of true labels. Default: people's decisions.")
    ] = None,
    recall: Annotated[float, Option(metavar="SHARE", help="The recall that a cut-off must reach.")] = 0.95,
    as_json: AsJson = False,
) -> None:
    """Judge the panel and each reviewer against labels, name the includes missed, and suggest a cut-off."""
    result = open_project(project).evaluate(label, target_recall=recall)
    for warning in result["warnings"]:
        print(f"Warning: {warning['message']}", file=sys.stderr)
    print(json.dumps(result) if as_json else "\n".join(_lines(result)))


def _lines(result: dict[str, Any]) -> Iterator[str]:
    from workbench.analysis import accuracy

    yield accuracy.labels_text(result)
    if not result["labelled"]:
        yield "Nothing can be computed without labels. Decide some records, or name a column with --label."
        return
    yield result["counting"]
    for row in (result["panel"], *result["reviewers"]):
        yield f"\n{row['name']}: {plural(row['records'], 'record')} judged, {row['pending']:,} without a verdict"
        for name in ("sensitivity", "specificity", "precision"):
            yield f"  {name.capitalize():18}{accuracy.share_text(row[name])}"
        yield f"  {'AUC':18}{accuracy.number_text(row['auc'], 3)}"
        yield f"  {'WSS@95':18}{accuracy.percent(row['wss_95'])}"
        yield f"  {'Cost per include':18}{accuracy.cost_text(row)}"
        yield from (f"  {note}" for note in row["notes"])
    if pairs := [pair for pair in result["pairs"] if pair["includes"]]:
        yield "\nIncludes that two reviewers both missed"
        for pair in pairs:
            yield (
                f"  {pair['first']} and {pair['second']}: {pair['both_missed']:,} of {pair['includes']:,}; "
                f"{pair['expected_by_chance']:,.1f} expected by chance"
            )
    yield "\nCut-offs on the panel's priority"
    cutoff = result["cutoff"]
    for name, cut in (("Recommended", cutoff["recommended"]), ("Highest on these labels", cutoff)):
        if cut and cut["threshold"] is not None:
            shares = (accuracy.percent(cut[key]) for key in ("recall", "precision", "wss"))
            figures = "recall {}, precision {}, work saved {}".format(*shares)
            yield f"  {name}: {cut['threshold']:g} keeps {plural(cut['n_included'], 'record')}; {figures}"
    yield f"  {cutoff['note']}"
    if missed := result["panel"]["missed"]:
        yield f"\nIncludes that the panel missed: {len(missed):,}"
        for entry in missed:
            # A title from a file may hold line breaks or terminal escapes.
            title = "".join(letter if letter.isprintable() else " " for letter in entry["title"])
            yield f"  record {entry['id']}: {title}"
