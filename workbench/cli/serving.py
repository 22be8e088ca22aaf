"""The command that opens the app."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from workbench.cli.common import cli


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
