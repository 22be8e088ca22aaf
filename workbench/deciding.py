"""Recording what a person decides."""

from collections.abc import Sequence
from typing import cast, get_args

from workbench.analysis import full_text, verdicts
from workbench.analysis.panel import Panel
from workbench.errors import InputError
from workbench.protocol import Stage
from workbench.storage import decisions, protocols, records, retrievals, settings, studies
from workbench.storage.database import Connection

CHOICES = ("include", "exclude", "unsure", "clear")
ORIGINS = ("queue", "search", "bulk", "import", "audit", "adjudication")


def person(name: str) -> str:
    tidy = " ".join(str(name or "").split())
    if not tidy or len(tidy) > 200:
        raise InputError("A decision needs the name of the person who made it (200 characters at most).")
    return tidy


def member(connection: Connection, name: str) -> str:
    if person(name) in settings.team(connection).removed:
        raise InputError(f"{name} is listed as having left the team. An owner can change that on the Team page.")
    return person(name)


def check_stage(stage: str) -> Stage:
    if stage not in get_args(Stage):
        raise InputError(f'"{stage}" is not a stage. Use abstract or full_text.')
    return cast(Stage, stage)


def kept_id(connection: Connection, record_id: int) -> int:
    found = records.kept_ids(connection, [record_id])
    if not found:
        raise InputError(f"There is no record {record_id}. Use a number from the record_id column of the export.")
    return found[record_id]


def record(
    connection: Connection,
    choices: Sequence[tuple[int, str]],
    *,
    by: str,
    stage: Stage = "abstract",
    reason: str = "",
    note: str = "",
    origin: str = "queue",
    saw_models: bool = True,
    queue: str = "",
) -> None:
    """Store one action: a verdict for each of some records, which one undo takes back."""
    check_stage(stage)
    if origin not in ORIGINS:
        raise InputError(f'"{origin}" is not an origin. Use one of: {", ".join(ORIGINS)}.')
    team = settings.team(connection)
    if origin == "adjudication" and not team.may_adjudicate(person(by)):
        raise InputError(f"Conflicts in this project are settled by: {', '.join(team.adjudicators)}.")
    panel = Panel(protocols.latest(connection), stage)
    # A criterion's number can change, so its wording is what is kept.
    criteria = panel.protocol.criteria_for(stage).numbered() if stage == "full_text" else []
    if named := full_text.criterion_named(reason, criteria):
        reason = named.reason
    common = {"stage": stage, "person": member(connection, by), "reason": reason, "note": note, "origin": origin}
    action_id = decisions.next_action(connection)
    for record_id, verdict in choices:
        if verdict not in CHOICES:
            raise InputError(f'"{verdict}" is not a verdict. Use include, exclude, unsure or clear.')
        [state] = verdicts.states_of(connection, panel, [kept_id(connection, record_id)])
        decisions.add(
            connection,
            record_id=record_id,
            verdict=None if verdict == "clear" else verdict,
            covers=records.group(connection, state.id),
            action_id=action_id,
            queue=queue,
            protocol_id=panel.protocol_id,
            saw_models=saw_models and any(vote.review for vote in state.panel.votes),
            panel_verdict=state.panel.verdict,
            **common,
        )


def undo(connection: Connection, by: str, stage: Stage) -> list[int]:
    """Take back the person's latest action, and give the records that it was about."""
    taken_back = decisions.last_action(connection, person(by), stage)
    action_id = decisions.next_action(connection)
    for decision in taken_back:
        row = decision._replace(verdict=None, reason="", note="", action_id=action_id, undoes=decision.action_id)
        decisions.add(connection, **{k: v for k, v in row._asdict().items() if k not in ("id", "created_at")})
    return [decision.record_id for decision in taken_back]


def set_retrieval(connection: Connection, record_id: int, state: str | None, by: str, note: str) -> None:
    if state is not None and state not in retrievals.STATES:
        raise InputError(f'"{state}" is not a state of a report. Use one of: {", ".join(retrievals.STATES)}.')
    panel = Panel(protocols.latest(connection), "full_text")
    [found] = verdicts.states_of(connection, panel, [kept_id(connection, record_id)])
    if state and not full_text.sought(found):
        raise InputError(f"The full text of record {record_id} is not sought. Include it on title and abstract first.")
    retrievals.add(connection, record_id, state or "", member(connection, by), note)


def group_reports(connection: Connection, record_ids: Sequence[int], by: str) -> None:
    chosen = {kept_id(connection, record_id) for record_id in record_ids}
    if len(chosen) < 2:
        raise InputError("Grouping needs at least two reports. Duplicates of one record count as one.")
    joined = chosen.union(*(group for group in studies.groups(connection) if chosen.intersection(group)))
    studies.join(connection, sorted(joined), member(connection, by))


def ungroup_report(connection: Connection, record_id: int, by: str) -> None:
    if (key := kept_id(connection, record_id)) not in studies.ids(connection):
        raise InputError(f"Record {record_id} is not grouped with another report, so there is nothing to undo.")
    studies.leave(connection, records.group(connection, key), member(connection, by))
