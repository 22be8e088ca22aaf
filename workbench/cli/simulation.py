"""The command that replays the learning queue."""

import json
from typing import Annotated

from typer import Option

from workbench.cli.common import AsJson, ProjectPath, cli, open_project, progress_bar


@cli.command()
def simulate(
    project: ProjectPath,
    label: Annotated[str, Option(metavar="COLUMN", help="The column that holds the true includes and excludes.")],
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same order.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Replay "Most likely first" on a labelled column. It changes nothing."""
    with progress_bar() as progress:
        result = open_project(project).simulate(label, seed=seed, progress=progress)
    if as_json:
        print(json.dumps(result))
        return
    records, read = result["records"], result["read_to_95"]
    print(f"Labelled records: {records:,}. Includes: {result['includes']:,}. Unlabelled: {result['unlabelled']:,}.")
    print(f"95% of the includes were found after reading {read:,} ({read / records:.0%}).")
    print(f"Work saved over sampling (WSS@95): {result['wss95']:.3f}")
    for share, recall in result["recall"].items():
        print(f"  After reading {share:>3}: {recall:4.0%} of the includes")
    print(f"Reviewers' scores used: {', '.join(result['reviewers']) or 'none'}.")
    for note in result["notes"]:
        print(note)
