"""All that is known of one record, for a person to read."""

from typing import Any, NamedTuple

from workbench.analysis import verdicts
from workbench.analysis.panel import Panel, Vote
from workbench.analysis.verdicts import State
from workbench.records import Record
from workbench.storage import decisions, records, reviews
from workbench.storage.database import Connection
from workbench.storage.decisions import Decision


class Dossier(NamedTuple):
    record: Record
    panel: Panel
    state: State
    answers: list[tuple[Vote, dict[str, Any]]]  # an empty answer where there is no review
    history: list[Decision]


def gather(connection: Connection, panel: Panel, kept_id: int) -> Dossier:
    [record] = records.load(connection, [kept_id])
    [state] = verdicts.states_of(connection, panel, [kept_id])
    bodies = reviews.answers(connection, [vote.review.id for vote in state.panel.votes if vote.review])
    answers = [(vote, bodies[vote.review.id] if vote.review else {}) for vote in state.panel.votes]
    return Dossier(record, panel, state, answers, decisions.by_group(connection, [kept_id])[kept_id])
