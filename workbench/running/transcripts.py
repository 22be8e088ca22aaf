"""What each reviewer was sent and what it said. Prompts are not stored for each record: they are built again."""

import json
from dataclasses import dataclass, field
from typing import Any

from workbench.analysis.dossier import Dossier
from workbench.models.exchange import CAUSES, Message
from workbench.reviewing import images
from workbench.reviewing.brief import Brief
from workbench.running.scheduler import earlier_answers
from workbench.storage import calls, protocols
from workbench.storage.database import Connection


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


def transcript(connection: Connection, dossier: Dossier) -> list[Turn]:
    record, turns = dossier.record, []
    for vote, body in dossier.answers:
        seat = vote.seat
        turn = Turn(seat.round.name, seat.reviewer.name, answer=body if vote.review else None)
        if vote.failure:
            turn.error = f"{CAUSES[vote.failure.cause][0]}. {vote.failure.message}"
        if seat.is_llm and not body.get("_unasked"):
            brief = Brief(seat.reviewer, protocols.version(connection, seat.version_id))
            earlier = earlier_answers(connection, dossier.panel, dossier.state, seat)
            pictures = images.names(record.value(seat.reviewer.image_column))
            turn.messages = brief.request(record, earlier, body.get("_context", ""), pictures).readable()
            for reply, cost in calls.replies_to(connection, calls.Subject(record.id, seat.version_id, vote.shown)):
                turn.replies += [json.loads(reply)["text"]] if reply else []
                turn.cost_usd += cost or 0.0
                turn.unpriced_calls += cost is None
        turns.append(turn)
    return turns
