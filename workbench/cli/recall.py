"""The command for stopping and audits."""

import json
from typing import Annotated

from typer import Option

from workbench.cli.common import AsJson, ProjectPath, cli, open_project


@cli.command()
def audit(
    project: ProjectPath,
    start: Annotated[bool, Option("--start", help="Freeze the unread records and draw a sample.")] = False,
    extend: Annotated[bool, Option("--extend", help="Enlarge the latest sample.")] = False,
    size: Annotated[int | None, Option(metavar="N", help="The whole sample. Default: enough for the goal.")] = None,
    draws: Annotated[int, Option(min=1, max=10, help="How many draws and extensions to plan for.")] = 2,
    search_round: Annotated[int | None, Option(help="Default: the latest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the stopping test and the audits, or draw a sample."""
    from workbench.analysis.recall import SCOPE

    opened = open_project(project)
    if start:
        opened.start_audit(size, draws=draws, search_round=search_round)
    elif extend:
        opened.extend_audit(size, search_round=search_round)
    rounds, waiting = opened.recall(draws), opened.audit_sample()
    if as_json:
        figures = ("found", "pool", "sampled", "screened", "hits", "bound", "rescued", "statement")
        listed = [
            {
                "search_round": entry.search_round,
                "stopping": {name: getattr(entry.stopping, name) for name in ("met", "p", "statement")},
                "audits": [{name: getattr(each, name) for name in figures} for each in entry.audits],
            }
            for entry in rounds
        ]
        print(json.dumps({"rounds": listed, "to_screen": waiting}))
        return
    for entry in rounds:
        print(f"Search round {entry.search_round}\n{entry.stopping.statement}")
        print("\n".join(each.statement for each in entry.audits) or entry.plan.obstacle or entry.plan.statement)
    if waiting:
        print(f'To screen, in the queue "Audit sample": {", ".join(map(str, waiting))}')
    print(SCOPE)
