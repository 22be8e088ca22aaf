"""Reviewers that make no calls: columns, and the embedded panel. Each works on the whole set at once."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from workbench.analysis.panel import Panel, Seat
from workbench.errors import ModelError
from workbench.protocol import Reviewer
from workbench.protocol.reviewer import SEMANTIC
from workbench.records import digest
from workbench.reviewing import columns
from workbench.running.control import Control, Deferred
from workbench.storage import embeddings, records, reviews
from workbench.storage.database import Connection, Database
from workbench.storage.records import Member
from workbench.storage.reviews import Answer
from workbench.storage.runs import Progress

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from workbench.models.embedder import Embedder

_BATCH = 50


def column_answers(connection: Connection, reviewer: Reviewer) -> dict[int, Answer]:
    return columns.answers(reviewer, {record.id: record.value(reviewer.column) for record in records.load(connection)})


class LocalWork:
    def __init__(self, database: Database, panel: Panel, progress: Progress, control: Control) -> None:
        self._database = database
        self._panel = panel
        self._progress = progress
        self._control = control

    def run(self, only: Collection[int] | None) -> None:
        seats = {seat.version_id: seat for seat in self._panel.seats if not seat.is_llm}
        if not seats:
            return
        with self._database.read() as connection:
            members = records.members(connection)
        for seat in seats.values():
            self._run_seat(seat, members, only)

    def _run_seat(self, seat: Seat, members: Sequence[Member], only: Collection[int] | None) -> None:
        whole_set = digest([member.content_hash for member in members]) if seat.is_embedded else ""
        wanted = {
            member.id: member.content_hash + whole_set if seat.is_embedded else member.fields_hash
            for member in members
            if only is None or member.id in only
        }
        with self._database.read() as connection:
            have = reviews.latest_shown(connection, seat.version_id)
        due = {key: shown for key, shown in wanted.items() if not have.get(key, "").startswith(shown)}
        if not due:
            return
        self._progress.activity = f"Scoring with {seat.reviewer.name}"
        self._progress.total += sum(have.get(key, "")[:20] == shown[:20] for key, shown in due.items())
        finished = self._progress.done + len(due)
        # The run's id keeps the hash unique when the set returns to what it once was.
        suffix = f":{self._progress.id}" if seat.is_embedded else ""
        try:
            answers = self._rank(seat, len(due)) if seat.is_embedded else self._read_column(seat)
        except ModelError as error:
            self._progress.messages.append(f'{error} Reviewer "{seat.reviewer.name}" abstains; the others carried on.')
            abstention = Answer({"evaluation": None, "reasoning": "The embedding model could not be loaded."})
            answers = dict.fromkeys(due, abstention)
            # Without the set's hash the abstention is out of date, so the next run tries again.
            due = {key: shown.removesuffix(whole_set) for key, shown in due.items()}
        pairs = iter(due.items())
        while batch := list(islice(pairs, 2000)):
            with self._database.write() as connection:
                for key, shown in batch:
                    if key in answers:
                        reviews.add(connection, self._progress.id, key, seat.version_id, shown + suffix, answers[key])
        self._progress.done = finished

    def _read_column(self, seat: Seat) -> dict[int, Answer]:
        with self._database.read() as connection:
            return column_answers(connection, seat.reviewer)

    def _rank(self, seat: Seat, due: int) -> dict[int, Answer]:
        from workbench.reviewing import similarity

        with self._database.read() as connection:
            texts = {record.id: record.text for record in records.load(connection)}
        query = similarity.query(self._panel.protocol.criteria_for(self._panel.stage).include)
        vectors = self._embed(seat, [query, *texts.values()], due) if seat.reviewer.model == SEMANTIC else None
        return dict(zip(texts, similarity.answers(list(texts.values()), query, vectors), strict=True))

    def _embed(self, seat: Seat, texts: list[str], due: int) -> "NDArray[np.float32]":
        import numpy as np

        from workbench.models.embedder import Embedder

        self._progress.activity = "Loading the embedding model (a 23 MB download, the first time)"
        embedder = Embedder(seat.reviewer.model_folder)
        self._progress.activity = f"Scoring with {seat.reviewer.name}"
        start = self._progress.done
        vectors = []
        for first in range(0, len(texts), _BATCH):
            if self._control.stopping.is_set():
                self._progress.done = start
                raise Deferred
            vectors += cached_vectors(self._database, embedder, texts[first : first + _BATCH])
            self._progress.done = start + due * len(vectors) // len(texts)
        return np.array(vectors)


def cached_vectors(database: Database, embedder: "Embedder", texts: Sequence[str]) -> "list[NDArray[np.float32]]":
    """Each text's vector, embedded and stored if the project does not have it yet."""
    import numpy as np

    keys = [digest(text) for text in texts]
    with database.read() as connection:
        known = {key: found for key in keys if (found := embeddings.get(connection, embedder.fingerprint, key))}
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    if missing:
        made = {key: row.tobytes() for key, row in zip(missing, embedder.embed(list(missing.values())), strict=True)}
        with database.write() as connection:
            embeddings.add(connection, embedder.fingerprint, made.items())
        known |= made
    return [np.frombuffer(known[key], dtype=np.float32) for key in keys]
