"""The one place where a record's final verdict is derived: people first, else the panel, else pending."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.analysis import people as people_rules
from workbench.analysis.panel import Outcome, Panel
from workbench.analysis.people import NOBODY, People
from workbench.protocol import Stage
from workbench.storage import changes, decisions, protocols, records, reviews, settings
from workbench.storage.database import Connection, Database
from workbench.storage.records import Member

VERDICTS = ("include", "unsure", "exclude", "pending")
_BATCH = 500


class State(NamedTuple):
    """Where one screened record stands."""

    member: Member
    panel: Outcome
    people: People

    @property
    def id(self) -> int:
        return self.member.id

    @property
    def verdict(self) -> str:
        return self.people.verdict or self.panel.verdict

    @property
    def decided_by(self) -> str:
        return "human" if self.people.verdict else "" if self.panel.verdict == "pending" else "panel"


def derive(connection: Connection, panel: Panel, members: Sequence[Member]) -> list[State]:
    ids = [member.id for member in members]
    reviewed, failed = defaultdict(list), defaultdict(list)
    for review in reviews.load(connection, ids):
        reviewed[review.record_id].append(review)
    for failure in reviews.failures(connection, ids):
        failed[failure.record_id].append(failure)
    decided = decisions.by_group(connection, ids)
    cells = {
        record.id: {column: record.value(column) for column in panel.columns}
        for record in (records.load(connection, ids) if panel.columns else ())
    }
    return [
        State(
            member,
            panel.assess(member, reviewed.get(member.id, ()), failed.get(member.id, ()), cells.get(member.id, {})),
            people_rules.combine(decided[member.id], panel.stage) if member.id in decided else NOBODY,
        )
        for member in members
    ]


def states_of(connection: Connection, panel: Panel, ids: Iterable[int]) -> list[State]:
    return derive(connection, panel, records.members(connection, ids))


def stream(connection: Connection, panel: Panel) -> Iterator[State]:
    """Every screened record in import order, a batch in memory at a time."""
    after = 0
    while members := records.members(connection, after=after, limit=_BATCH):
        yield from derive(connection, panel, members)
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
    done = 0
    for state in states:
        total.verdicts[state.verdict] += 1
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


def _updated(board: Board, changed: Iterable[State], stamp: object) -> Board:
    """A new board, because other threads may be reading the last one."""
    new = {state.id: state for state in changed}
    decided = board.decided.difference(new).union(key for key, state in new.items() if state.people.verdict)
    return Board(board.panel, board.states | new, decided, stamp)


class BoardCache:
    """Keeps a board current by deriving again only the records that changed."""

    def __init__(self, database: Database, stage: Stage = "abstract") -> None:
        self._database = database
        self._stage: Stage = stage
        self._lock = threading.Lock()
        self._board: Board | None = None
        self._basis: tuple[int | None, int] | None = None
        self._marks: tuple[int, ...] = ()

    def current(self) -> Board:
        with self._lock, self._database.read() as connection:
            basis = (protocols.latest_id(connection), settings.revision(connection))
            marks = changes.marks(connection)
            if self._board is None or basis != self._basis:
                panel = Panel(protocols.latest(connection), self._stage)
                self._board = _updated(Board(panel, {}), stream(connection, panel), (basis, marks[:-1]))
            elif marks != self._marks:
                panel = self._board.panel
                changed = states_of(connection, panel, changes.records_since(connection, self._marks))
                self._board = _updated(self._board, changed, (basis, marks[:-1]))
            self._basis, self._marks = basis, marks
            return self._board
