"""Commands that decide, correct and export."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.common import ProjectPath, cli, open_project
from workbench.errors import InputError


@cli.command()
def decide(
    project: ProjectPath,
    record_id: int,
    verdict: Annotated[str, Argument(metavar="include|exclude|unsure|clear")],
    by: Annotated[str, Option(metavar="NAME", help="Who decides.")],
    note: Annotated[str, Option(help="Why, in your own words.")] = "",
    reason: Annotated[
        str, Option(help="The reason for an exclusion. At full text, a key such as inclusion_2 will do.")
    ] = "",
    stage: Annotated[str, Option(metavar="abstract|full_text")] = "abstract",
    adjudicate: Annotated[bool, Option("--adjudicate", help="Settle a conflict between people.")] = False,
) -> None:
    """Record a person's decision. It beats any model's."""
    from workbench.analysis.full_text import sought
    from workbench.deciding import check_stage
    from workbench.project import queries

    how = {"note": note, "reason": reason, "origin": "adjudication" if adjudicate else "queue"}
    opened = open_project(project)
    opened.decide(record_id, verdict.lower(), by=by, stage=check_stage(stage), saw_models=True, **how)
    print(f"Record {record_id}: {verdict.lower()}, by {by}.")
    if stage != "full_text" or verdict.lower() == "clear":
        return
    if not sought(queries.dossier(opened, record_id, "full_text").state):
        print("It is not included on title and abstract, so the PRISMA diagram leaves this out.", file=sys.stderr)
    elif verdict.lower() == "exclude" and not reason.strip():
        print("The report stays a draft until this exclusion has a reason. Give one with --reason.", file=sys.stderr)


@cli.command()
def correct(
    project: ProjectPath,
    record_id: int,
    field: str,
    by: Annotated[str, Option(metavar="NAME", help="Who corrects it.")],
    value: Annotated[str | None, Argument(help="A list's entries have semicolons between them.")] = None,
    not_stated: Annotated[bool, Option("--not-stated", help="The record does not state it.")] = False,
    withdraw: Annotated[bool, Option("--withdraw", help="Go back to the model's value.")] = False,
    reviewer: Annotated[str | None, Option(metavar="NAME", help="Needed if several extract this field.")] = None,
    note: Annotated[str, Option(help="Why, in your own words.")] = "",
) -> None:
    """Correct an extracted value. It beats the model's."""
    if (value is not None) + not_stated + withdraw != 1:
        raise InputError("Give one of these: the right value, --not-stated or --withdraw.")
    if withdraw:
        open_project(project).withdraw_correction(record_id, field, by=by, reviewer=reviewer, note=note)
    else:
        open_project(project).correct(record_id, field, value, by=by, reviewer=reviewer, note=note)
    print(f"Record {record_id}: {field} is {'no longer corrected' if withdraw else f'corrected, by {by}'}.")


@cli.command()
def export(
    project: ProjectPath,
    file: Annotated[Path, Argument(metavar="FILE", help="Its ending names the format.")],
    only: Annotated[list[str] | None, Option("--verdict", help="Only records with this verdict. Repeatable.")] = None,
    full_text: Annotated[
        list[str] | None, Option("--full-text-verdict", help="Only reports with this verdict. Repeatable.")
    ] = None,
    without_duplicates: Annotated[bool, Option("--without-duplicates", help="One record for each group.")] = False,
) -> None:
    """Write the records with their verdicts."""
    written = open_project(project).export(file, only=only, full_text=full_text, duplicates=not without_duplicates)
    print(f"Wrote {written}")
