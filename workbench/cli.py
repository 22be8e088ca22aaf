"""The `workbench` command. Exit status: 0 done; 2 bad input, nothing changed; 3 a run with work left or failed."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from workbench.errors import InputError, WorkbenchError
from workbench.wording import money, plural

if TYPE_CHECKING:
    from workbench.importing.importer import OnProgress
    from workbench.project import Project
    from workbench.storage.imports import Import

BAD_INPUT, WORK_LEFT = 2, 3

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="The project's SQLite file.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")]


def main() -> None:
    try:
        cli(prog_name="workbench")
    except WorkbenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": str(error)}))
        sys.exit(BAD_INPUT)


def _open(path: Path) -> "Project":
    from workbench.project import Project

    if not path.is_file():
        raise InputError(f"There is no project {path}. Check the path, or make one: workbench import {path} FILE")
    return Project(path)


@contextmanager
def _progress_bar() -> Iterator["OnProgress"]:
    from rich import progress as rich
    from rich.console import Console

    columns = (rich.TextColumn("{task.description}", markup=False), rich.BarColumn(20), rich.TimeElapsedColumn())
    console = Console(stderr=True)
    with rich.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)
        last = ""

        def show(activity: str, share: float | None) -> None:
            nonlocal last
            bar.update(task, description=activity, total=1, completed=share or 0)
            step = activity.partition(":")[0]
            if not console.is_terminal and step != last and bar.tasks[0].elapsed and bar.tasks[0].elapsed > 2:
                print(last := step, file=sys.stderr)

        yield show


@cli.callback(invoke_without_command=True)
def _root(context: typer.Context) -> None:
    """Screen records for a systematic review. With no command, opens the app."""
    if context.invoked_subcommand is None:
        app()


@cli.command()
def app(
    project: Annotated[Path | None, Argument(metavar="[PROJECT]", help="Open or create this project.")] = None,
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: 8501, or the next free one.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    host: Annotated[str, Option(help="The address to listen on. Beyond loopback it needs --sign-in.")] = "127.0.0.1",
    sign_in: Annotated[Path | None, Option(metavar="FILE.toml", help="The OpenID provider, and who may enter.")] = None,
) -> None:
    """Open the app in the browser."""
    from workbench.app import launch

    launch(project, port, not no_browser, host, sign_in)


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
        with _progress_bar() as show:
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
    total, duplicates, _ = project.counts()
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
    opened = _open(project)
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
    brought = _open(project).import_decisions(file, column=column, by=by)
    print(f"Brought in {plural(brought.decisions, 'decision')}.")
    for title in brought.not_found:
        print(f"Not found in the project: {title}")


@cli.command()
def estimate(
    project: ProjectPath,
    protocol: Annotated[Path | None, Argument(metavar="[PROTOCOL.toml]", help="Default: the project's own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say what a run would cost. Calls nothing and changes nothing."""
    from workbench.protocol import Protocol

    estimates = _open(project).estimate(Protocol.from_toml(protocol) if protocol else None)
    if as_json:
        print(json.dumps({"reviewers": [asdict(entry) for entry in estimates]}))
    else:
        print("\n".join(map(str, estimates)) or "No paid review is missing: a run would cost nothing.")


@cli.command()
def changes(project: ProjectPath, as_json: AsJson = False) -> None:
    """List what the latest edit of the criteria changed."""
    found = _open(project).changes()
    if as_json:
        print(json.dumps(asdict(found)))
        return
    print(f"Panel verdicts that changed: {len(found.verdicts):,}")
    for change in found.verdicts:
        print(f"  record {change.record_id}: {change.before} -> {change.after}")
    print(f"Decisions made under older criteria: {len(found.decisions):,}")
    for decision in found.decisions:
        print(f"  record {decision.record_id}: {decision.verdict}, by {decision.person}")


@cli.command()
def run(
    project: ProjectPath,
    protocol: Annotated[Path | None, Argument(metavar="[PROTOCOL.toml]", help="Default: the project's own.")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="A hard cap on what this run spends.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Review only the first N records with work left.")] = None,
    pilot: Annotated[int | None, Option(metavar="N", help="Review only N such records, at random.")] = None,
    as_json: AsJson = False,
) -> None:
    """Do the reviews that are missing. Ctrl-C stops cleanly, and running again resumes."""
    import signal

    from workbench.protocol import Protocol
    from workbench.running.display import follow

    opened = _open(project)
    chosen = Protocol.from_toml(protocol) if protocol else None
    with redirect_stdout(sys.stderr):  # libraries print
        before = opened.protocol.criteria
        handle = opened.start(chosen, budget=budget, limit=limit, pilot=pilot)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            follow(handle)
            if chosen and before.numbered() and chosen.criteria != before:
                print(f"The criteria changed. To see what that did: workbench changes {project}")
        except KeyboardInterrupt:
            print("Stopped. Run the same command again to resume.")
        except WorkbenchError as error:
            print(f"Error: {error}")
    progress = handle.progress
    try:
        _print_status(opened.status() | {"run": asdict(progress)}, as_json)
    except WorkbenchError as error:
        print(json.dumps({"error": str(error)}) if as_json else f"Error: {error}")
    raise typer.Exit(0 if progress.state == "done" else WORK_LEFT)


@cli.command()
def status(project: ProjectPath, as_json: AsJson = False) -> None:
    """Show counts, failures and cost."""
    _print_status(_open(project).status(), as_json)


def _print_status(status: dict[str, Any], as_json: bool) -> None:
    from workbench.models.exchange import CAUSES

    for failure in status["failures"]:
        title, cure = CAUSES[failure["cause"]]
        print(
            f"{failure['reviewer']}, {failure['count']:,} failed: {title}. {cure} ({failure['example']})",
            file=sys.stderr,
        )
    if as_json:
        print(json.dumps(status))
        return
    print(
        f"Records:  {status['records']:,} ({status['duplicates']:,} duplicates, "
        f"{status['without_abstract']:,} without an abstract)"
    )
    for label in ("reviews", "verdicts"):
        print(
            f"{label.capitalize() + ':':10}" + ", ".join(f"{count:,} {name}" for name, count in status[label].items())
        )
    print(f"People:   {status['decided_by_people']:,} decided; the reviewers disagree on {status['disagreements']:,}")
    print(f"Cost:     {money(status['cost_usd'], status['unpriced_calls'])}")
    if status["unanswered_calls"]:
        print(f"          {plural(status['unanswered_calls'], 'call')} got no answer, and may have been charged too")
    if status["running"]:
        print("A run is going on now.")


@cli.command()
def decide(
    project: ProjectPath,
    record_id: int,
    verdict: Annotated[str, Argument(metavar="include|exclude|unsure|clear")],
    by: Annotated[str, Option(metavar="NAME", help="Who decides.")],
    note: Annotated[str, Option(help="Why, in your own words.")] = "",
    reason: Annotated[str, Option(help="The reason for an exclusion.")] = "",
    stage: Annotated[str, Option(metavar="abstract|full_text")] = "abstract",
    adjudicate: Annotated[bool, Option("--adjudicate", help="Settle a conflict between people.")] = False,
) -> None:
    """Record a person's decision. It beats any model's."""
    from workbench.deciding import check_stage

    how = {"note": note, "reason": reason, "origin": "adjudication" if adjudicate else "queue"}
    _open(project).decide(record_id, verdict.lower(), by=by, stage=check_stage(stage), saw_models=True, **how)
    print(f"Record {record_id}: {verdict.lower()}, by {by}.")


@cli.command()
def export(
    project: ProjectPath,
    file: Annotated[Path, Argument(metavar="FILE", help="Its ending names the format.")],
    only: Annotated[list[str] | None, Option("--verdict", help="Only records with this verdict. Repeatable.")] = None,
    without_duplicates: Annotated[bool, Option("--without-duplicates", help="One record for each group.")] = False,
) -> None:
    """Write the records with their verdicts."""
    print(f"Wrote {_open(project).export(file, only=only, duplicates=not without_duplicates)}")
