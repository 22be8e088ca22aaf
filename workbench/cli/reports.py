"""Commands that write the report."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from workbench.cli.common import ProjectPath, cli, open_project

_FILE = ".html: the report. .svg or .png: its PRISMA diagram. .csv: the decision log."


@cli.command()
def report(
    project: ProjectPath,
    file: Annotated[Path, Argument(metavar="FILE", help=_FILE)],
    freeze: Annotated[bool, Option("--freeze", help="Also keep this report in the project, for good.")] = False,
    frozen: Annotated[int | None, Option(metavar="N", help="Write frozen report N, unchanged.")] = None,
) -> None:
    """Write the report for a journal: PRISMA flow, methods and prompts."""
    opened = open_project(project)
    print(f"Wrote {opened.report(file, freeze=freeze, frozen=frozen)}")
    if freeze:
        number = opened.frozen_reports()[-1].id
        print(f"Frozen as report {number}. Open it again with --frozen {number}.")
    if frozen is None and (unfinished := opened.flow().unfinished):
        print(f"This is a draft: {'; '.join(unfinished)}.", file=sys.stderr)
