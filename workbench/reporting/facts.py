"""All that a report says, read from one view of the project."""

from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any, NamedTuple

from workbench.analysis import agreement, extraction, recall, revisions
from workbench.analysis.verdicts import Board
from workbench.protocol import Criteria, Team
from workbench.reporting import flow
from workbench.storage import calls, imports, protocols, reports, settings
from workbench.storage.database import Connection, now
from workbench.storage.decisions import Decision


class ReviewerVersion(NamedTuple):
    spec: dict[str, Any]
    use: reports.Use


@dataclass
class Facts:
    title: str
    written_at: str
    software: str
    board: Board
    flow: flow.Flow
    team: Team
    imports: list[imports.Import]
    readings: list[list[Decision]]  # for each record that a person read
    versions: dict[int, ReviewerVersion]  # those that gave a review, earlier ones too
    criteria: list[tuple[str, Criteria]]  # each wording that was screened under, and today's, with its date
    older_decisions: int
    reviewer_agreement: list[agreement.Agreement]
    people_agreement: list[agreement.Agreement]
    recall: list[recall.RoundRecall]
    spending: list[calls.Spending]
    corrections: int  # of extracted values, that still stand


def _software() -> str:
    try:
        return f"Review Workbench {version('review-workbench')}"
    except PackageNotFoundError:
        return "Review Workbench (version unknown)"


def _criteria(connection: Connection) -> list[tuple[str, Criteria]]:
    history, used = protocols.history(connection), reports.protocols_used(connection)
    wordings: list[tuple[str, Criteria]] = []
    for entry in history:
        criteria = entry.protocol.criteria
        counts = criteria.numbered() and (entry.id in used or entry is history[-1])
        if counts and (not wordings or wordings[-1][1] != criteria):
            wordings.append((entry.created_at[:10], criteria))
    return wordings


def gather(connection: Connection, board: Board, name: str) -> Facts:
    decided = [board.states[key].people for key in sorted(board.decided)]
    outdated = revisions.outdated_protocols(connection)
    return Facts(
        title=board.panel.protocol.title or name,
        written_at=now(),
        software=_software(),
        board=board,
        flow=flow.count(connection, board),
        team=settings.team(connection),
        imports=imports.listing(connection),
        readings=[read for people in decided if (read := people.readings)],
        versions={
            key: ReviewerVersion(protocols.version(connection, key), use)
            for key, use in reports.versions_used(connection).items()
        },
        criteria=_criteria(connection),
        older_decisions=sum(entry.protocol_id in outdated for people in decided for entry in people.standing),
        reviewer_agreement=agreement.between_reviewers(board),
        people_agreement=agreement.with_people(board),
        recall=recall.status(connection, board),
        spending=calls.spending(connection),
        corrections=sum(
            field in reviewer.fields
            for key, made in extraction.standing(connection, None).items()
            for reviewer in extraction.extractors(board.panel).values()
            for field in made.get(reviewer.name, ())
            if key in board.states
        ),
    )
