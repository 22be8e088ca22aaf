"""Commands for retrieving reports and grouping them into studies."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.common import AsJson, ProjectPath, cli, open_project
from workbench.errors import InputError
from workbench.wording import plural, printable

By = Annotated[str, Option(metavar="NAME", help="Who says so.")]


@cli.command("to-retrieve")
def to_retrieve(
    project: ProjectPath,
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="Write the list as .csv or .ris.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the full texts that are still to be found."""
    from workbench.reporting.citations import citation

    opened = open_project(project)
    wanted = {record.id: citation(record) for record in opened.to_retrieve()}
    written = opened.export_to_retrieve(file) if file else None
    if as_json:
        print(json.dumps({"reports": [{"record_id": key, "citation": text} for key, text in wanted.items()]}))
    elif written:
        print(f"Wrote {plural(len(wanted), 'report')} to {written}")
    else:
        print("\n".join(f"{key}\t{printable(text)}" for key, text in wanted.items()) or "Nothing is left to retrieve.")


@cli.command()
def mark(
    project: ProjectPath,
    record_id: int,
    state: Annotated[str, Argument(metavar="not_retrieved|awaiting_classification|ongoing|clear")],
    by: By,
    note: Annotated[str, Option(help="Why, in your own words.")] = "",
) -> None:
    """Say why a report that is sought has no verdict."""
    from workbench.project import queries

    opened, state = open_project(project), "_".join(state.lower().replace("-", " ").split())
    opened.set_retrieval(record_id, None if state == "clear" else state, by=by, note=note)
    print(f"Record {record_id}: {state.replace('_', ' ')}, by {by}.")
    if state != "clear" and queries.dossier(opened, record_id, "full_text").state.verdict in ("include", "exclude"):
        print("It has a full-text verdict, which counts instead until that is cleared.")


@cli.command()
def studies(
    project: ProjectPath,
    record_ids: Annotated[list[int] | None, Argument(metavar="[RECORD_ID...]", help="Reports of one study.")] = None,
    ungroup: Annotated[int | None, Option(metavar="RECORD_ID", help="Make it a study of its own again.")] = None,
    by: By = "",
    as_json: AsJson = False,
) -> None:
    """List the studies that have several reports, after grouping some or ungrouping one."""
    if record_ids and ungroup is not None:
        raise InputError("Either group reports or ungroup one, not both.")
    if (record_ids or ungroup is not None) and not by.strip():
        raise InputError("Grouping is signed. Add --by and your name.")
    opened = open_project(project)
    if record_ids:
        opened.group_reports(record_ids, by=by)
    elif ungroup is not None:
        opened.ungroup_report(ungroup, by=by)
    groups = opened.studies()
    lines = [f"Study {group[0]}: records {', '.join(map(str, group))}" for group in groups]
    print(json.dumps({"studies": groups}) if as_json else "\n".join(lines) or "No study has several reports.")


@cli.command()
def excluded(project: ProjectPath, file: Annotated[Path, Argument(metavar="FILE", help=".csv or .ris")]) -> None:
    """Write the reports excluded at full text, each with its citation and primary reason."""
    print(f"Wrote {open_project(project).export_excluded(file)}")
