"""What the commands share. Each imports its work late, so that --help is quick."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.importing.importer import OnProgress
    from workbench.project import Project
    from workbench.protocol import Protocol

BAD_INPUT, WORK_LEFT = 2, 3

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="The project's SQLite file.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Trust = Annotated[
    bool, Option("--trust", help="Let the protocol read the local files and send the keys that it names.")
]


def agree(project: "Project", protocol: "Protocol", trust: bool) -> None:
    """Ask a person at the terminal. With nobody to ask, the protocol's first use is refused."""
    from workbench.running import consent

    if not trust and (asked := project.permissions(protocol)) and sys.stdin.isatty():
        print("This protocol asks to:", *(f"- {request}" for request in asked), sep="\n", file=sys.stderr)
        trust = typer.confirm("Do you agree?", err=True)
    if trust:
        consent.give(protocol)


def open_project(path: Path) -> "Project":
    from workbench.project import Project

    if not os.path.exists(path):
        raise InputError(f"There is no project {path}. Check the path, or make one: workbench import {path} FILE")
    return Project(path)


@contextmanager
def progress_bar() -> Iterator["OnProgress"]:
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
