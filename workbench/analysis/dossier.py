"""All that is known of one record, for a person to read."""

from typing import Any, NamedTuple

from workbench.analysis import extraction, verdicts
from workbench.analysis.panel import UNSEEN, Panel, Vote
from workbench.analysis.people import NOBODY
from workbench.analysis.verdicts import State
from workbench.records import Record
from workbench.storage import annotations, decisions, records, reviews
from workbench.storage.annotations import Annotation
from workbench.storage.database import Connection
from workbench.storage.decisions import Decision


class Dossier(NamedTuple):
    record: Record
    panel: Panel
    state: State
    answers: list[tuple[Vote, dict[str, Any]]]  # empty where there is no review; people's are under "_corrections"
    history: list[Decision]
    annotations: list[Annotation]
    hidden: bool = False

    def blinded(self, person: str) -> "Dossier":
        """Without anything that a model or another person said."""
        history = [entry for entry in self.history if entry.person == person]
        notes = [entry for entry in self.annotations if entry.person == person]
        state = self.state._replace(panel=UNSEEN, people=NOBODY)
        return Dossier(self.record, self.panel, state, [], history, notes, True)


def gather(connection: Connection, panel: Panel, kept_id: int) -> Dossier:
    [record] = records.load(connection, [kept_id])
    [state] = verdicts.states_of(connection, panel, [kept_id])
    bodies = reviews.answers(connection, [vote.review.id for vote in state.panel.votes if vote.review])
    answers = [(vote, bodies[vote.review.id] if vote.review else {}) for vote in state.panel.votes]
    if extraction.extractors(panel):
        made = extraction.standing(connection, [kept_id]).get(kept_id, {})
        answers = [
            (vote, body | {"_corrections": own} if (own := made.get(vote.seat.reviewer.name)) else body)
            for vote, body in answers
        ]
    history, notes = decisions.by_group(connection, [kept_id]), annotations.by_group(connection, [kept_id])
    return Dossier(record, panel, state, answers, history[kept_id], notes[kept_id])
