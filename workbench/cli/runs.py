"""Commands that run the reviewers."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from workbench.cli.common import WORK_LEFT, AsJson, ProjectPath, Trust, agree, cli, open_project
from workbench.errors import WorkbenchError
from workbench.wording import listed, money, plural, printable


@cli.command()
def estimate(
    project: ProjectPath,
    protocol: Annotated[Path | None, Argument(metavar="[PROTOCOL.toml]", help="Default: the project's own.")] = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Say what a run would cost. Calls nothing and changes nothing."""
    from workbench.protocol import Protocol

    opened = open_project(project)
    chosen = Protocol.from_toml(protocol) if protocol else opened.protocol
    agree(opened, chosen, trust)
    estimates = opened.estimate(chosen)
    if as_json:
        print(json.dumps({"reviewers": [asdict(entry) for entry in estimates]}))
    else:
        print("\n".join(map(str, estimates)) or "No paid review is missing: a run would cost nothing.")


@cli.command()
def transcript(
    project: ProjectPath, record_id: Annotated[int, Argument(metavar="RECORD_ID")], as_json: AsJson = False
) -> None:
    """Show each reviewer's prompt, replies and cost for one record. One that has not run shows its prompt."""
    opened = open_project(project)
    turns = opened.transcript(record_id) + opened.transcript(record_id, "full_text")
    if as_json:
        print(json.dumps({"turns": [asdict(turn) for turn in turns]}))
        return
    for turn in turns:
        print(f"== Round {turn.round}, {turn.reviewer}: {money(turn.cost_usd, turn.unpriced_calls)}")
        said = [(message["role"], message["content"]) for message in turn.messages]
        said += [("reply", reply) for reply in turn.replies or filter(None, [turn.answer])]
        for role, content in (*said, ("error", turn.error)):
            if content:
                print(f"-- {role}", printable(str(content)), sep="\n")


@cli.command()
def run(
    project: ProjectPath,
    protocol: Annotated[Path | None, Argument(metavar="[PROTOCOL.toml]", help="Default: the project's own.")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="A hard cap on what this run spends.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Review only the first N records with work left.")] = None,
    pilot: Annotated[int | None, Option(metavar="N", help="Review only N such records, at random.")] = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Do the reviews that are missing. Ctrl-C stops cleanly, and running again resumes."""
    import signal

    from workbench.protocol import Protocol
    from workbench.running.display import follow

    opened = open_project(project)
    chosen = Protocol.from_toml(protocol) if protocol else None
    agree(opened, chosen or opened.protocol, trust)
    with redirect_stdout(sys.stderr):  # libraries print
        before = opened.protocol.criteria
        estimates = [] if limit or pilot else opened.estimate(chosen or opened.protocol)
        handle = opened.start(chosen, budget=budget, limit=limit, pilot=pilot)
        for entry in estimates:
            print(entry)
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
    _print_status(open_project(project).status(), as_json)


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
        print(f"{label.capitalize() + ':':10}" + listed(status[label]))
    print(f"People:   {status['decided_by_people']:,} decided; the reviewers disagree on {status['disagreements']:,}")
    print(f"Cost:     {money(status['cost_usd'], status['unpriced_calls'])}")
    if status["unanswered_calls"]:
        print(f"          {plural(status['unanswered_calls'], 'call')} got no answer, and may have been charged too")
    if status["running"]:
        print("A run is going on now.")


@cli.command()
def changes(project: ProjectPath, as_json: AsJson = False) -> None:
    """List what the latest edit of the criteria changed."""
    found = open_project(project).changes()
    if as_json:
        print(json.dumps(asdict(found)))
        return
    print(f"Panel verdicts that changed: {len(found.verdicts):,}")
    for change in found.verdicts:
        print(f"  record {change.record_id}: {change.before} -> {change.after}")
    print(f"Decisions made under older criteria: {len(found.decisions):,}")
    for decision in found.decisions:
        print(f"  record {decision.record_id}: {decision.verdict}, by {decision.person}")
