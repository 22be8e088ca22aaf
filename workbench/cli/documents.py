"""Commands for attaching documents."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from workbench.cli.common import AsJson, ProjectPath, cli, open_project, progress_bar
from workbench.errors import InputError
from workbench.wording import plural, printable

if TYPE_CHECKING:
    from workbench.documents.matching import Match
    from workbench.project import Project
    from workbench.storage.documents import Document


def _show(documents: Sequence["Document"], as_json: bool, **more: object) -> None:
    if as_json:
        print(json.dumps({"documents": [document._asdict() for document in documents], **more}))
        return
    for each in documents:
        said = f"it cannot be read, so a person must assess it. {each.problem}" if each.problem else ""
        said = said or plural(each.pages, "page") + (each.date and f", dated {each.date}")
        said += ". It seems to give orders to the reviewer." if each.flagged else ""
        print(printable(f"Record {each.record_id}, document {each.id}, {each.name}: {said}"))


def _confirmed(project: "Project", match: "Match") -> bool:
    if match.sure or not match.record_id or not sys.stdin.isatty():
        return match.sure
    [record] = project.records([match.record_id])
    return typer.confirm(printable(f'{match.name}: {match.reason} Is it {record.id}, "{record.title}"?'), err=True)


@cli.command()
def attach(
    project: ProjectPath,
    record_id: Annotated[str, Argument(metavar="RECORD_ID|auto", help="auto matches by DOI, title or id.")],
    files: Annotated[list[Path], Argument(metavar="FILE...", help="PDF, DOCX, HTML or text; or a folder or ZIP.")],
    date: Annotated[str | None, Option(help="The documents' date, as 2024-03-31.")] = None,
    as_json: AsJson = False,
) -> None:
    """Attach full texts to a record, or to the records that they match."""
    if record_id != "auto" and not (record_id.isdecimal() and len(record_id) < 16):
        raise InputError(f'"{record_id}" is not a record id. Give one, or "auto" to match the files to records.')
    if record_id == "auto" and date:
        raise InputError("--date is for the documents of one record. Give its id instead of auto.")
    opened = open_project(project)
    if record_id != "auto":
        with progress_bar() as progress:
            attached = opened.attach(int(record_id), files, date=date, progress=progress)
        _show(attached, as_json)
        return
    with progress_bar() as progress:
        matches = opened.match_documents(files, progress)
    chosen = [(match, match.record_id if _confirmed(opened, match) else None) for match in matches]
    with progress_bar() as progress:
        attached = opened.attach_matches([(match, key) for match, key in chosen if key], progress)
    left = [match for match, key in chosen if not key]
    _show(attached, as_json, unmatched=[{"name": m.name, "reason": m.reason, "candidates": m.candidates} for m in left])
    for match in left:
        likely = f" Likeliest: record {match.record_id}." if match.record_id else ""
        print(printable(f"Not attached: {match.name}. {match.reason}{likely} Attach it by id."), file=sys.stderr)


@cli.command()
def documents(
    project: ProjectPath,
    record_id: Annotated[int | None, Argument(metavar="[RECORD_ID]")] = None,
    detach: Annotated[int | None, Option(metavar="N", help="Take document N off its record first.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the documents of a record, or of all records."""
    opened = open_project(project)
    attached = opened.documents(record_id)
    if detach is not None:
        opened.detach(detach)
        attached = opened.documents(record_id)
    _show(attached, as_json)
    if not attached and not as_json:
        print("No document is attached.")
