"""All that a report says, read from one view of the project."""

from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any, NamedTuple

from workbench.analysis import agreement, extraction, recall, revisions
from workbench.analysis.verdicts import Board
from workbench.protocol import Criteria, Stage, Team
from workbench.reporting import citations, flow
from workbench.storage import calls, imports, protocols, reports, settings, studies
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
    corrections: dict[str, int]  # of extracted values, that still stand, by stage
    full_text: Board
    full_text_criteria: list[tuple[str, Criteria]]
    full_text_agreement: list[agreement.Agreement]
    excluded: list[citations.Listed]
    grouped: list[list[int]]  # the studies that have several reports

    @property
    def current_versions(self) -> set[int]:
        return {seat.version_id for board in (self.board, self.full_text) for seat in board.panel.seats}


def _software() -> str:
    try:
        return f"Review Workbench {version('review-workbench')}"
    except PackageNotFoundError:
        return "Review Workbench (version unknown)"


def _criteria(connection: Connection, stage: Stage) -> list[tuple[str, Criteria]]:
    history, used = protocols.history(connection), reports.protocols_used(connection, stage)
    wordings: list[tuple[str, Criteria]] = []
    for entry in history:
        criteria = entry.protocol.criteria_for(stage)
        counts = criteria.numbered() and (entry.id in used or entry is history[-1])
        if counts and (not wordings or wordings[-1][1] != criteria):
            wordings.append((entry.created_at[:10], criteria))
    return wordings


def _corrections(connection: Connection, board: Board) -> int:
    return sum(
        field in reviewer.fields
        for key, made in extraction.standing(connection, None).items()
        for reviewer in extraction.extractors(board.panel).values()
        for field in made.get(reviewer.name, ())
        if key in board.states
    )


def gather(connection: Connection, board: Board, full_text: Board, name: str) -> Facts:
    decided = [board.states[key].people for key in sorted(board.decided)]
    outdated = revisions.outdated_protocols(connection)
    return Facts(
        title=board.panel.protocol.title or name,
        written_at=now(),
        software=_software(),
        board=board,
        flow=flow.count(connection, board, full_text),
        team=settings.team(connection),
        imports=imports.listing(connection),
        readings=[read for people in decided if (read := people.readings)],
        versions={
            key: ReviewerVersion(protocols.version(connection, key), use)
            for key, use in reports.versions_used(connection).items()
        },
        criteria=_criteria(connection, "abstract"),
        older_decisions=sum(entry.protocol_id in outdated for people in decided for entry in people.standing),
        reviewer_agreement=agreement.between_reviewers(board),
        people_agreement=agreement.with_people(board),
        recall=recall.status(connection, board),
        spending=calls.spending(connection),
        corrections={each.panel.stage: _corrections(connection, each) for each in (board, full_text)},
        full_text=full_text,
        full_text_criteria=_criteria(connection, "full_text"),
        full_text_agreement=agreement.with_people(full_text),
        excluded=list(citations.excluded(connection, full_text)),
        grouped=studies.groups(connection),
    )
