"""Commands that bring records in."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.cli.common import AsJson, ProjectPath, cli, open_project, progress_bar
from workbench.wording import plural

if TYPE_CHECKING:
    from workbench.project import Project
    from workbench.storage.imports import Import


@cli.command("import")
def import_(
    project: ProjectPath,
    files: Annotated[list[Path], Argument(metavar="FILE...")],
    keep_duplicates: Annotated[bool, Option("--keep-duplicates", help="Do not look for duplicates.")] = False,
    source: Annotated[str, Option(help="The database's name. Default: each file's name.")] = "",
    search_round: Annotated[int, Option(help="2 for the first update of the search, and so on.")] = 1,
    platform: Annotated[str, Option(help="Such as Ovid or EBSCOhost.")] = "",
    date: Annotated[str, Option(metavar="YYYY-MM-DD", help="When the search was run.")] = "",
    strategy: Annotated[str, Option(help="The search strategy.")] = "",
    kind: Annotated[str, Option(metavar="database|register|other")] = "database",
    title_column: Annotated[str | None, Option(help="The column with the titles, if it is not guessed.")] = None,
    abstract_column: Annotated[str | None, Option(help="The column with the abstracts.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet of a workbook that has several.")] = None,
    encoding: Annotated[str | None, Option(help="The text's encoding, if it is guessed wrongly.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import records. Creates the project if need be."""
    from workbench.project import Project
    from workbench.storage.imports import Search

    existed = project.exists()
    try:
        opened = Project(project)
        with progress_bar() as show:
            entries = opened.import_records(
                list(files),
                search=Search(source, search_round, platform, date, strategy, kind),
                keep_duplicates=keep_duplicates,
                title_column=title_column,
                abstract_column=abstract_column,
                sheet=sheet,
                encoding=encoding,
                progress=show,
            )
    except BaseException:
        if not existed:
            with suppress(OSError):
                project.unlink()
        raise
    for entry in entries:
        for line, reason in entry.skipped:
            print(f"{entry.file_name}, line {line}, skipped: {reason}", file=sys.stderr)
        for warning in entry.warnings:
            print(f"Warning: {entry.file_name}: {warning}", file=sys.stderr)
    _print_imports(opened, entries, as_json)


def _print_imports(project: "Project", entries: "list[Import]", as_json: bool) -> None:
    from workbench.project import queries

    total, duplicates, _ = queries.counts(project)
    doubtful = [[link.first, link.second] for link in project.doubtful_pairs()]
    if as_json:
        listed = [asdict(entry) for entry in entries]
        print(json.dumps({"records": total, "duplicates": duplicates, "doubtful_pairs": doubtful, "imports": listed}))
        return
    for entry in entries:
        if not entry.id:
            print(f"{entry.file_name} was imported before. Nothing was added.")
            continue
        print(
            f"Import {entry.id}, {entry.file_name} ({entry.format}): {entry.records_read:,} read, "
            f"{entry.with_abstract:,} with an abstract, {entry.added:,} added, "
            f"{plural(entry.duplicates, 'duplicate')}, {len(entry.skipped)} skipped"
        )
    print(f"The project has {plural(total, 'record')}, with {plural(duplicates, 'duplicate')} among them.")
    if doubtful:
        print(f"Possible duplicates to check on the app's Data page: {plural(len(doubtful), 'pair')}.")


@cli.command("imports")
def imports_(
    project: ProjectPath,
    undo: Annotated[int | None, Option(metavar="N", help="Undo this import first.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the imports, or undo one."""
    opened = open_project(project)
    if undo is not None:
        opened.undo_import(undo)
    _print_imports(opened, opened.imports(), as_json)


@cli.command()
def import_decisions(
    project: ProjectPath,
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="Default: the project's own records.")] = None,
    column: Annotated[str | None, Option(help="Holds the verdicts. Without it, FILE lists known includes.")] = None,
    by: Annotated[str, Option(metavar="NAME", help="Whose decisions they were.")] = "Imported",
) -> None:
    """Bring in known includes or earlier decisions."""
    brought = open_project(project).import_decisions(file, column=column, by=by)
    print(f"Brought in {plural(brought.decisions, 'decision')}.")
    for title in brought.not_found:
        print(f"Not found in the project: {title}")
