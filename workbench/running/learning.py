"""Keeping the queue that learns up to date in the background, and replaying it on a column of labels."""

import atexit
import logging
import math
import sys
import threading
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.analysis import people, thresholds
from workbench.analysis.panel import Panel, Seat
from workbench.analysis.verdicts import Board
from workbench.errors import InputError, ModelError, WorkbenchError
from workbench.records import digest
from workbench.reviewing import columns
from workbench.running.local import cached_vectors
from workbench.storage import embeddings, imports, records
from workbench.storage.database import Database

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from workbench.analysis.ranking import Ranker, Words
    from workbench.importing.importer import OnProgress
    from workbench.models.embedder import Embedder

SHARES_READ = (5, 10, 20, 30, 50, 75)  # per cent
_BATCH = 25
_BRIEF_TURN = 0.0002  # seconds
_THREAD = "workbench-learning"
_exiting = threading.Event()
_log = logging.getLogger(__name__)


class Order(NamedTuple):
    ids: list[int]  # every screened record, decided or not, likeliest first
    learned_from: int  # decisions
    ready: bool  # False until there is a model: the panel's priority stands in


class _Corpus(NamedTuple):
    """All that the features depend on."""

    ids: list[int]
    hashes: list[str]
    criteria: str
    model_folder: str | None


class Learner:
    """One thread retrains, and ends when idle. Another fetches embeddings once, which may take many minutes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._order: Order | None = None
        self._board: Board | None = None
        self._due = self._training = False
        self._inputs: tuple[object, _Corpus, NDArray[np.float64]] | None = None  # by the board's stamp
        self._corpus: _Corpus | None = None
        self._vectors: NDArray[np.float32] | None = None  # on their way from one thread to the other
        self._words: Words = None
        self._ranker: Ranker | None = None

    def order(self, current: Callable[[], Board]) -> Order:
        """The latest order, at once. If the board has changed, a better one is on its way."""
        with self._lock:
            board = current()
            if self._order is None or board is not self._board:
                if self._order is None or self._board is None or board.stamp != self._board.stamp:
                    self._order = _covering(self._order, board)
                self._board = board
                self._wake()
            return self._order

    def _wake(self) -> None:
        self._due = True
        if not self._training:
            _start(self._train_until_idle)
            self._training = True

    def _train_until_idle(self) -> None:
        while True:
            with self._lock:
                board = self._board
                if board is None or not self._due or _exiting.is_set():
                    self._training = False
                    return
                self._due = False
            try:
                with _giving_way():
                    order = self.retrain(board)
            except WorkbenchError as error:
                _log.warning("The queue keeps its last order. %s", error)
            except Exception:  # noqa: BLE001 - a dead thread would never be started again
                _log.exception("The queue keeps its last order.")
            else:
                with self._lock:
                    latest = self._board or board
                    self._order = order if latest.stamp == board.stamp else _covering(order, latest)

    def retrain(self, board: Board) -> Order:
        """For one thread at a time."""
        import numpy as np

        from workbench.analysis import ranking

        # A decision changes neither, and walking every record would hold up the desk.
        if self._inputs is None or board.stamp is None or board.stamp != self._inputs[0]:
            ids = list(board.states)
            self._inputs = (board.stamp, _corpus(board, ids), _scores(board, ids, board.panel.seats))
        _, corpus, scores = self._inputs
        if not corpus.ids:
            return Order([], 0, True)
        if corpus != self._corpus or self._ranker is None:
            self._words = self._ranker = None
            self._words = ranking.weigh_words(corpus.criteria, _texts(self._database, corpus.ids))
            self._ranker = ranking.Ranker(self._words)
            with self._lock:
                self._corpus, self._vectors = corpus, None
            _start(lambda: self._embed(corpus))
        with self._lock:
            vectors, self._vectors = self._vectors, None
        if vectors is not None:
            self._ranker = ranking.Ranker(self._words, vectors)
        labels = _read_by_people(board, corpus.ids)
        order = self._ranker.order(labels, scores)
        return Order(np.array(corpus.ids)[order].tolist(), len(labels), True)

    def _embed(self, corpus: _Corpus) -> None:
        import numpy as np

        from workbench.models.embedder import Embedder

        found = []
        try:
            embedder = Embedder(corpus.model_folder)
            for texts in _batches(self._database, corpus):
                if corpus is not self._corpus or _exiting.is_set():
                    return
                found += cached_vectors(self._database, embedder, texts)
        except WorkbenchError as error:
            _log.info("The queue learns from words alone. %s", error)
            return
        vectors = np.array(found)
        with self._lock:
            if corpus is self._corpus:
                self._vectors = vectors
                self._wake()


@contextmanager
def _giving_way() -> Iterator[None]:
    """Behind a busy thread, the desk waits out Python's switch interval of 5 ms for each row that it reads."""
    usual = sys.getswitchinterval()
    if shortened := usual > 2 * _BRIEF_TURN:  # if it is short already, whoever did that puts it back
        sys.setswitchinterval(_BRIEF_TURN)
    try:
        yield
    finally:
        if shortened:
            sys.setswitchinterval(usual)


def _start(work: Callable[[], None]) -> None:
    if not _exiting.is_set():
        threading.Thread(target=work, name=_THREAD, daemon=True).start()


@atexit.register
def _wind_down() -> None:
    """A daemon thread that is cut off inside native code can abort the process."""
    _exiting.set()
    for thread in threading.enumerate():
        if thread.name == _THREAD:
            thread.join(5)


def _covering(order: Order | None, board: Board) -> Order:
    """The order with just the board's records. Those that no model has ranked follow by the panel's priority."""
    ready = order is not None and order.ready
    ids = [key for key in order.ids if key in board.states] if order and ready else []
    rest = board.states.keys() - ids
    ids += sorted(rest, key=lambda key: (-(board.states[key].panel.priority or 0), key))
    return order if order and ids == order.ids else Order(ids, order.learned_from if order else 0, ready)


def _corpus(board: Board, ids: list[int]) -> _Corpus:
    from workbench.reviewing.similarity import query

    protocol = board.panel.protocol
    folder = next((reviewer.model_folder for reviewer in protocol.panel if reviewer.model_folder), None)
    hashes = [board.states[key].member.content_hash for key in ids]
    return _Corpus(ids, hashes, query(protocol.criteria_for(board.panel.stage).include), folder)


def _texts(database: Database, ids: Sequence[int]) -> Iterator[str]:
    for first in range(0, len(ids), 1000):
        batch = ids[first : first + 1000]
        with database.read() as connection:
            texts = {record.id: record.text for record in records.load(connection, batch)}
        yield from (texts.get(key, "") for key in batch)


def _batches(database: Database, corpus: _Corpus) -> Iterator[list[str]]:
    yield [corpus.criteria]
    for first in range(0, len(corpus.ids), _BATCH):
        yield list(_texts(database, corpus.ids[first : first + _BATCH]))


def _read_by_people(board: Board, ids: Sequence[int]) -> dict[int, bool]:
    """Whether each decided position is an include. `ids` are the board's, which ascend."""
    labels = {}
    for key in sorted(board.decided):
        decided = people.without_bulk(board.states[key].people, board.panel.stage)
        if decided.verdict in ("include", "exclude"):
            labels[bisect_left(ids, key)] = decided.verdict == "include"
    return labels


def _scores(board: Board, ids: Sequence[int], seats: Collection[Seat]) -> "NDArray[np.float64]":
    """The mean of these reviewers' scores. The embedded ones know nothing that the ranker does not."""
    import numpy as np

    counted = {seat for seat in seats if not seat.is_embedded}
    means = []
    for key in ids:
        reviews = (vote.review for vote in board.states[key].panel.votes if vote.seat in counted)
        given = [review.priority for review in reviews if review and review.priority is not None]
        means.append(sum(given) / len(given) if given else math.nan)
    return np.array(means)


def simulate(database: Database, board: Board, label: str, seed: int, progress: "OnProgress | None") -> dict[str, Any]:
    """Read the labelled records in the order that the desk would give them. Nothing is written."""
    if seed < 0:
        raise InputError(f"The seed is {seed}. Use a whole number from 0 up.")
    tell = progress or (lambda activity, share: None)
    included = _labels(database, board, label)

    from workbench.analysis import ranking

    corpus = _corpus(board, list(included))
    notes = []
    try:
        vectors = _unsaved_vectors(database, corpus, tell)
    except ModelError as error:
        vectors = None
        notes.append(f"{error} The records were ranked by their words alone.")
    if not corpus.criteria:
        notes.append("The project has no inclusion criteria, so the ranking had none to start from.")
    tell("Weighing words", None)
    ranker = ranking.Ranker(ranking.weigh_words(corpus.criteria, _texts(database, corpus.ids)), vectors, seed=seed)
    seats = _blind_to(board.panel, label)
    scores = _scores(board, corpus.ids, seats)
    order = []
    for position in ranking.replay(ranker, dict(enumerate(included.values())), scores):
        order.append(corpus.ids[position])
        if len(order) % _BATCH == 0:
            tell(f"Reading: {len(order):,} of {len(included):,}", len(order) / len(included))
    hits = [included[key] for key in order]
    includes = sum(hits)
    voted = {vote.seat for key in order for vote in board.states[key].panel.votes if vote.score is not None}
    return {
        "label": label,
        "seed": seed,
        "records": len(order),
        "unlabelled": len(board.states) - len(order),
        "includes": includes,
        "wss95": thresholds.wss(thresholds.steps((-place, hit) for place, hit in enumerate(hits))),
        "read_to_95": ranking.read_to_find(hits, includes),
        "recall": {f"{share}%": sum(hits[: math.ceil(len(hits) * share / 100)]) / includes for share in SHARES_READ},
        "embeddings": vectors is not None,
        "reviewers": [board.panel.label(seat) for seat in seats if seat in voted],
        "notes": notes,
        "found_at": [count for count, hit in enumerate(hits, 1) if hit],
        "order": order,
    }


def _labels(database: Database, board: Board, label: str) -> dict[int, bool]:
    with database.read() as connection:
        known = imports.columns(connection)
        if label not in known:
            cure = f"Choose one of: {', '.join(known[:30])}." if known else "Import a table that has it."
            raise InputError(f'There is no column "{label}". {cure}')
        cells = {key: row[label] for key, row in records.cells(connection, board.states, [label]).items()}
    labels = {key: word == "include" for key, word in columns.verdicts(label, cells).items() if word != "unsure"}
    classes = set(labels.values())
    if len(classes) < 2:
        held = "no includes or excludes" if not classes else "only includes" if True in classes else "only excludes"
        raise InputError(
            f'Column "{label}" holds {held}, so the work saved cannot be computed. '
            "A simulation needs both classes: at least one include and one exclude."
        )
    return labels


def _blind_to(panel: Panel, label: str) -> list[Seat]:
    """The reviewers whose scores cannot give the label away, not even by having been asked."""
    seats: list[Seat] = []
    exposed = False
    for round_, seated in panel.rounds:
        told = [seat for seat in seated if label in seat.reviewer.chosen_columns or seat.reviewer.examples]
        exposed = exposed or label in panel.protocol.filter_columns(round_)
        if not (exposed and (round_.sees or round_.when != "always")):
            seats += [seat for seat in seated if seat not in told and not seat.is_embedded]
        exposed = exposed or bool(told)
    return seats


def _unsaved_vectors(database: Database, corpus: _Corpus, tell: "OnProgress") -> "NDArray[np.float32]":
    import numpy as np

    from workbench.models.embedder import Embedder

    tell("Loading the embedding model (a 23 MB download, the first time)", None)
    embedder = Embedder(corpus.model_folder)
    found: list[NDArray[np.float32]] = []
    for texts in _batches(database, corpus):
        found += _stored_or_made(database, embedder, texts)
        tell(f"Embedding: {len(found) - 1:,} of {len(corpus.ids):,}", (len(found) - 1) / len(corpus.ids))
    return np.array(found)


def _stored_or_made(database: Database, embedder: "Embedder", texts: list[str]) -> "Iterator[NDArray[np.float32]]":
    import numpy as np

    with database.read() as connection:
        stored = [embeddings.get(connection, embedder.fingerprint, digest(text)) for text in texts]
    for text, vector in zip(texts, stored, strict=True):
        yield np.frombuffer(vector, dtype=np.float32) if vector else embedder.embed([text])[0]
