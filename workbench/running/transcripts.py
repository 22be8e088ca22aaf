"""What each reviewer was sent and what it said. Prompts are not stored for each record: they are built again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.analysis.dossier import Dossier
from workbench.models.exchange import CAUSES, Message
from workbench.protocol.templates import fill
from workbench.reviewing import claims, images
from workbench.reviewing.brief import Brief, Case
from workbench.running.scheduler import earlier_answers
from workbench.running.shelves import Shelves
from workbench.storage import calls, protocols
from workbench.storage.database import Connection, Database


@dataclass
class Turn:
    """One reviewer's part in one round, for one record."""

    round: str
    reviewer: str
    messages: list[Message] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    answer: dict[str, Any] | None = None
    error: str = ""
    cost_usd: float = 0.0
    unpriced_calls: int = 0


def opening(brief: Brief, case: Case, body: Mapping[str, Any]) -> list[Message]:
    """A review's first request. What is known only once it runs is taken from its answer, or else stood in for."""
    reviewer, asked = brief.reviewer, ""
    if case.shelf and reviewer.kind == "evidence":
        whole = claims.listed(brief, claims.unsplit(brief), case.shelf)
        asked = body.get("_asked") or brief.prompts.get("summary") or fill(brief.prompts["questions"], questions=whole)
    stand_in = f"[what {reviewer.context_function} returns]" if reviewer.context_function and not body else ""
    pictures = images.names(case.record.value(reviewer.image_column))
    return brief.request(case._replace(context=body.get("_context", stand_in), images=pictures), asked).readable()


def transcript(database: Database, connection: Connection, dossier: Dossier) -> list[Turn]:
    record, turns = dossier.record, []
    for vote, body in dossier.answers:
        seat = vote.seat
        turn = Turn(seat.round.name, seat.reviewer.name, answer=body if vote.review else None)
        if vote.failure:
            turn.error = f"{CAUSES[vote.failure.cause][0]}. {vote.failure.message}"
        if seat.is_llm and not body.get("_unasked"):
            brief = Brief(seat.reviewer, protocols.version(connection, seat.version_id))
            earlier = earlier_answers(connection, dossier.panel, dossier.state, seat)
            report = dossier.state.report
            shelf = report and Shelves(database, dossier.panel.protocol, seat.reviewer).of(record, report.documents)
            turn.messages = opening(brief, Case(record, earlier, shelf), body)
            for reply, cost in calls.replies_to(connection, calls.Subject(record.id, seat.version_id, vote.shown)):
                turn.replies += [_as_text(json.loads(reply))] if reply else []
                turn.cost_usd += cost or 0.0
                turn.unpriced_calls += cost is None
        turns.append(turn)
    return turns


def _as_text(reply: dict[str, Any]) -> str:
    called = (
        f"[{call['function'].get('name')} {call['function'].get('arguments')}]" for call in reply.get("tool_calls", ())
    )
    return "\n".join(filter(None, (reply["text"], *called)))
