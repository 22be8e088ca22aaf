"""The one place where a record's final verdict is derived: people first, else the panel, else pending."""

import gc
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from workbench.analysis import people as people_rules
from workbench.analysis.panel import UNSEEN, Outcome, Panel
from workbench.analysis.people import NOBODY, People
from workbench.records import digest
from workbench.storage import changes, decisions, documents, protocols, records, reports, retrievals, reviews, settings
from workbench.storage.database import Connection, Database
from workbench.storage.documents import Document
from workbench.storage.records import Member

VERDICTS = ("include", "unsure", "exclude", "pending")
_BATCH = 500
P = ParamSpec("P")
T = TypeVar("T")


class Report(NamedTuple):
    """A record at the full-text stage."""

    sought: bool  # it passed on title and abstract
    documents: tuple[Document, ...]
    retrieval: str  # one of retrievals.STATES, or empty


class State(NamedTuple):
    """Where one screened record stands."""

    member: Member
    panel: Outcome
    people: People
    report: Report | None = None  # at the full-text stage, where the panel only advises

    @property
    def id(self) -> int:
        return self.member.id

    @property
    def verdict(self) -> str:
        return self.people.verdict or ("pending" if self.report else self.panel.verdict)

    @property
    def decided_by(self) -> str:
        return "human" if self.people.verdict else "" if self.verdict == "pending" else "panel"


@contextmanager
def collector_paused(*, lasting: bool = False) -> Iterator[None]:
    """States hold no cycles, and looking for some among them would double the time that deriving takes.

    `lasting` objects go straight to the oldest generation, and are not walked once for each on the way.
    """
    if not gc.isenabled():  # whoever turned it off turns it on
        yield
        return
    gc.disable()
    try:
        yield
        if lasting and not gc.get_freeze_count():  # what others have frozen stays so
            gc.freeze()
            gc.unfreeze()
    finally:
        gc.enable()


@collector_paused()
def derive(connection: Connection, panel: Panel, members: Sequence[Member]) -> list[State]:
    ids = [member.id for member in members]
    reviewed, failed = defaultdict(list), defaultdict(list)
    for review in reviews.load(connection, ids, panel.version_ids):
        reviewed[review.record_id].append(review)
    for failure in reviews.failures(connection, ids):
        failed[failure.record_id].append(failure)
    decided = decisions.by_group(connection, ids)
    cells = records.cells(connection, ids, panel.columns) if panel.columns else {}
    at_full_text = _reports(connection, panel, members)
    states = []
    for member in members:
        key, read = member.id, member
        if report := at_full_text.get(key):
            attached = [(each.id, each.name, each.date, each.signatures) for each in report.documents]
            read = member._replace(
                content_hash=digest([member.content_hash, attached]), has_abstract=True, flagged=False
            )
        outcome = UNSEEN
        if not report or report.sought:
            outcome = panel.assess(read, reviewed.get(key, ()), failed.get(key, ()), cells.get(key, {}))
        people = people_rules.combine(decided[key], panel.stage) if key in decided else NOBODY
        states.append(State(member, outcome, people, report))
    return states


def _sought(panel: Panel, screened: State) -> bool:
    return screened.verdict == "include" or (panel.takes_all and screened.verdict != "exclude")


def _reports(connection: Connection, panel: Panel, members: Sequence[Member]) -> dict[int, Report]:
    if not panel.before:
        return {}
    ids = [member.id for member in members]
    attached, marked = documents.by_group(connection, ids), retrievals.by_group(connection, ids)
    return {
        state.id: Report(_sought(panel, state), tuple(attached.get(state.id, ())), marked.get(state.id, ""))
        for state in derive(connection, panel.before, members)
    }


def _belongs(state: State) -> bool:
    """A decision on a full text is kept in sight even when its record is not sought."""
    return not state.report or state.report.sought or bool(state.people.standing)


def at_full_text(connection: Connection, panel: Panel, screened: Iterable[State]) -> list[State]:
    """The full-text stage, from the states of the stage before it."""
    ids = {state.id for state in screened if _sought(panel, state)}.union(reports.decided_at_full_text(connection))
    return list(filter(_belongs, states_of(connection, panel, ids)))


def states_of(connection: Connection, panel: Panel, ids: Iterable[int]) -> list[State]:
    return derive(connection, panel, records.members(connection, ids))


def stream(connection: Connection, panel: Panel, only: Container[int] | None = None) -> Iterator[State]:
    """Every record of the panel's stage in import order, a batch in memory at a time."""
    after = 0
    while members := records.members(connection, after=after, limit=_BATCH):
        wanted = members if only is None else [member for member in members if member.id in only]
        yield from filter(_belongs, derive(connection, panel, wanted))
        after = members[-1].id


@dataclass
class Tally:
    verdicts: Counter[str] = field(default_factory=Counter)
    reviews: Counter[str] = field(default_factory=Counter)
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)  # by reviewer and cause
    examples: dict[tuple[str, str], str] = field(default_factory=dict)  # one message for each of those
    by_people: int = 0
    disagreements: int = 0
    conflicts: int = 0


def tally(states: Iterable[State]) -> Tally:
    total = Tally()
    done, verdicts = 0, []
    for state in states:
        verdicts.append(state.verdict)
        total.disagreements += state.panel.disagreement
        if state.people.verdict:
            total.by_people += 1
            total.conflicts += state.people.conflict
        for vote in state.panel.votes:
            if vote.review:
                done += 1
                continue
            total.reviews[vote.state] += 1
            if vote.failure:
                key = (vote.seat.reviewer.name, vote.failure.cause)
                total.failures[key] += 1
                total.examples[key] = vote.failure.message
    total.reviews["done"] = done
    total.verdicts.update(verdicts)
    return total


class Board(NamedTuple):
    """Every screened record's state at one moment."""

    panel: Panel
    states: dict[int, State]
    decided: frozenset[int] = frozenset()  # by a person
    stamp: object = None  # changes with anything but a decision

    def decided_by(self, person: str) -> "Board":
        """All that blind mode lets this person see."""
        own = {key: self.states[key] for key in sorted(self.decided) if self.states[key].people.decided_by(person)}
        return Board(self.panel, own, frozenset(own))


class _States(dict[int, State]):
    """A cached board's states, which never change, with what has been worked out from them."""

    def __init__(self, states: dict[int, State]) -> None:
        super().__init__(states)
        self.worked_out: dict[object, Any] = {}


def once_a_board(work: Callable[Concatenate[Board, P], T]) -> Callable[Concatenate[Board, P], T]:
    """Keep a result for as long as its board stands, so that a click does not walk every record again.

    The result is shared, so nobody may change it. A board that was cut down for one person keeps nothing.
    """

    @wraps(work)
    def kept(board: Board, /, *args: P.args, **kwargs: P.kwargs) -> T:
        known: dict[object, T] = board.states.worked_out if isinstance(board.states, _States) else {}
        if (key := (work, args, *kwargs.items())) not in known:
            known[key] = work(board, *args, **kwargs)
        return known[key]

    return kept


@once_a_board
def tally_of(board: Board) -> Tally:
    return tally(board.states.values())


def _updated(board: Board, changed: Iterable[State], stamp: object) -> Board:
    """A new board, because other threads may be reading the last one."""
    new = {state.id: state for state in changed}
    decided = board.decided.difference(new).union(key for key, state in new.items() if state.people.verdict)
    states = _States(board.states)
    states.update(new)
    if board.panel.before:  # records come and go as their abstracts are decided
        states = _States({key: states[key] for key in sorted(states) if _belongs(states[key])})
        stamp = (stamp, hash(tuple(states)))
    return Board(board.panel, states, decided, stamp)


class BoardCache:
    """Keeps a board current by deriving again only the records that changed."""

    def __init__(self, database: Database, before: "BoardCache | None" = None) -> None:
        """With the cache of the stage `before`, it is the full-text stage's."""
        self._database = database
        self._before = before
        self._lock = threading.Lock()
        self._board: Board | None = None
        self._basis: tuple[int | None, int] | None = None
        self._marks: tuple[int, ...] = ()

    def current(self) -> Board:
        with self._lock, self._database.read() as connection:
            basis = (protocols.latest_id(connection), settings.revision(connection))
            marks = changes.marks(connection)
            if self._board is None or basis != self._basis:
                panel = Panel(protocols.latest(connection), "full_text" if self._before else "abstract")
                states: Iterable[State] = stream(connection, panel)
                if self._before:
                    states = at_full_text(connection, panel, self._before.current().states.values())
                with collector_paused(lasting=not self._before):
                    self._board = _updated(Board(panel, {}), states, (basis, marks[:-1]))
            elif marks != self._marks:
                panel = self._board.panel
                changed = states_of(connection, panel, changes.records_since(connection, self._marks))
                self._board = _updated(self._board, changed, (basis, marks[:-1]))
            self._basis, self._marks = basis, marks
            return self._board
