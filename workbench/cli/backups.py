"""Commands that back up and restore a project."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from workbench.cli.common import ProjectPath, cli, open_project


@cli.command()
def backup(
    project: ProjectPath,
    file: Annotated[Path, Argument(metavar="FILE", help="A new file, or an earlier backup of this project.")],
) -> None:
    """Write the whole project to one file, even during a run."""
    print(f"Wrote {open_project(project).backup(file)}")


@cli.command()
def restore(
    backup: Annotated[Path, Argument(metavar="BACKUP", help="The backup file. It is not changed.")],
    project: Annotated[Path, Argument(metavar="PROJECT", help="The new project's file, which must not exist.")],
) -> None:
    """Make a new project from a backup."""
    from workbench.project import Project

    print(f"Restored {Project.restore(backup, project).path}")
