"""One person's sitting at the desk: the queue, the record on screen, and what each key does.

The app and the notebook both show `view()` through desk.js, and hand its events to `handle()`.
"""

import secrets
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

from workbench.analysis import queues
from workbench.analysis.queues import QUEUES, SECOND_LOOKS, Queue
from workbench.analysis.verdicts import Board
from workbench.components import desk_markup
from workbench.deciding import person
from workbench.errors import InputError, WorkbenchError
from workbench.storage import annotations
from workbench.wording import plural

if TYPE_CHECKING:
    from workbench.project import Project

SEARCH = "search"
_STARTING_ORDER = ("disagreements", "unsure", "included", "everything")
_CLAIM_SECONDS = 300
_SITTINGS: "WeakSet[Sitting]" = WeakSet()
_sittings_lock = threading.Lock()


class Bulk(NamedTuple):
    """A bulk decision that waits for confirmation. Its records are fixed when it is counted."""

    verdict: str
    ids: list[int]


class Sitting:
    def __init__(self, project: "Project", by: str, blind: bool = False) -> None:
        self.project = project
        self.by = person(by)
        self.blind = blind  # for this sitting, whatever the team's setting
        self.queue = ""
        self.query = ""
        self.current: int | None = None
        self.message = ""
        self.bulk: Bulk | None = None
        self._turn = secrets.token_hex(8)
        self._trail: list[int] = []
        self._skipped: set[int] = set()
        self._matches: list[int] = []
        self._searched: set[int] = set()  # decided since the search was made
        self._orders: tuple[object, dict[str, dict[int, None]]] = (None, {})
        self._active_at = time.monotonic()
        self._lock = threading.RLock()
        with _sittings_lock:
            _SITTINGS.add(self)

    def view(self) -> dict[str, Any]:
        with self._lock:
            self._refresh()
            counts = {name: self._count(name) for name in self._offered}
            if self.queue not in counts:
                self._open(next((name for name in _STARTING_ORDER if counts.get(name)), "everything"))
            if self.current not in self.board.states:
                self._advance()
            dossier = None
            if self.current:
                dossier = self.project.dossier(self.current)
                if queues.hidden(dossier.state, self.team, self.by):
                    dossier = dossier.blinded(self.by)
            choices = {
                name: f"{self._offered[name].label} ({count:,})"
                for name, count in counts.items()
                if count or name in (self.queue, "everything")
            }
            why = self._offered[self.queue].why
            if dossier and self.queue == "unsure":
                why = queues.why_unsure(dossier.state)
            html = desk_markup.render(self, choices, counts[self.queue], why, dossier)
            return {"html": html, "turn": self._turn, "record": self.current}

    def handle(self, event: Mapping[str, Any]) -> None:
        with self._lock:
            # An event names the screen that it came from. One from any other screen is dropped.
            if event.get("turn") != self._turn or event.get("record") != self.current:
                return
            self._turn, self._active_at, self.message = secrets.token_hex(8), time.monotonic(), ""
            try:
                self._refresh()
                self._act(str(event["action"]), str(event.get("value") or ""), event)
            except WorkbenchError as error:
                self.message = f"Not saved. {error}"

    def _act(self, action: str, value: str, event: Mapping[str, Any]) -> None:
        bulk, self.bulk = self.bulk, None
        note = str(event.get("note") or "").strip()
        deciding = action in ("decide", "reason")
        if self.current:
            self._annotate(self.current, "" if deciding or action == "confirm" else note, event.get("tags"))
        if deciding and self.current:
            self._decide(self.current, action, value, note)
        elif action == "skip" and self.current:
            self._skipped.add(self.current)
            self._advance()
        elif action == "back" and self._trail:
            self.current = self._trail.pop()
        elif action == "undo":
            self._undo()
        elif action == "queue" and value in self._offered:
            self._open(value)
        elif action == "search":
            self._search(value.strip())
        elif action == "bulk" and value in ("include", "exclude", "unsure"):
            self.bulk = Bulk(value, self._waiting(self.queue))
        elif action == "confirm" and bulk:
            self.project.decide_many(bulk.ids, bulk.verdict, by=self.by, note=note, saw_models=not self.team.blind)
            self._searched.update(bulk.ids)
            self.message = f"{plural(len(bulk.ids), 'record')}: {bulk.verdict}. One undo takes them all back."
            self._refresh()
            self._advance()

    def _decide(self, record_id: int, action: str, value: str, note: str) -> None:
        verdict, reason = value, ""
        if action == "reason":
            reasons = {entry.key: entry.reason for entry in self.board.panel.protocol.criteria.numbered()}
            if value not in reasons:
                raise InputError("The criteria have just changed. Choose the reason again.")
            verdict, reason = "exclude", reasons[value]
        state = self.board.states.get(record_id)
        others = state and any(decision.person != self.by for decision in state.people.standing)
        settles = others and self.queue in ("conflicts", "people_unsure") and self.team.may_adjudicate(self.by)
        origin = "adjudication" if settles else "search" if self.queue == SEARCH else "queue"
        saw = not state or not queues.hidden(state, self.team, self.by)
        self.project.decide(record_id, verdict, by=self.by, note=note, reason=reason, origin=origin, saw_models=saw)
        self.message = f"Record {record_id}: {verdict}."
        self._searched.add(record_id)
        self._skipped.add(record_id)  # or "unsure" would stay on screen in a queue of unsure records
        self._refresh()
        self._advance()

    def _annotate(self, record_id: int, note: str, typed: object) -> None:
        tags = None if typed is None else list(dict.fromkeys(filter(None, map(str.strip, str(typed).split(",")))))
        if tags is not None:
            own = [entry for entry in self.project.dossier(record_id).annotations if entry.person == self.by]
            tags = None if tags == annotations.tags(own) else tags
        if note or tags is not None:
            self.project.annotate(record_id, by=self.by, note=note, tags=tags)
            self.message = f"Record {record_id}: saved."

    def _undo(self) -> None:
        undone = self.project.undo(by=self.by)
        self.message = (
            f"Took back your decision on {plural(len(undone), 'record')}." if undone else "There is nothing to undo."
        )
        self._skipped.difference_update(undone)
        self._searched.difference_update(undone)
        if undone:
            self.current = undone[0]
            self._trail = [record_id for record_id in self._trail if record_id != self.current]

    def _search(self, query: str) -> None:
        self.query = query
        self._matches = sorted(self.project.search(query, viewer=self.by if self.team.blind else None)) if query else []
        self._refresh()
        self._open(SEARCH if query else "everything")

    def _open(self, queue: str) -> None:
        self.queue, self._skipped, self._searched = queue, set(), set()
        self._advance()
        self._trail = []

    def _advance(self) -> None:
        if self.current:
            self._trail.append(self.current)
        waiting = self._waiting(self.queue)
        if self._skipped.issuperset(waiting):
            self._skipped.clear()
        unskipped = [record_id for record_id in waiting[: len(self._skipped) + 20] if record_id not in self._skipped]
        self.current = next((key for key in unskipped if not self._taken(key)), next(iter(unskipped), None))
        self._turn = secrets.token_hex(8)

    def _taken(self, record_id: int) -> bool:
        """Whether enough other people have it on their screens, so that two do not read it when one will do."""
        with _sittings_lock:
            sittings = list(_SITTINGS)
        reading = {
            other.by
            for other in sittings
            if other.current == record_id and other.by != self.by and other.project.path == self.project.path
            if time.monotonic() - other._active_at < _CLAIM_SECONDS
        }
        deciders = {decision.person for decision in self.board.states[record_id].people.standing}
        return self.queue in QUEUES and len(reading | deciders) >= self._needed

    def _refresh(self) -> None:
        self.board: Board = self.project.board()
        team = self.project.team
        self.team = team.replace(blind=True) if self.blind else team
        self._needed = team.people_needed([*self.project.people(), self.by]) if team.removed else team.people_per_record
        self._outdated = self.project.outdated_protocols()
        decided = (self.board.states[record_id] for record_id in self.board.decided)
        self._closed = {
            state.id for state in decided if state.people.decided_by(self.by) or state.people.enough(self._needed)
        }
        self._offered = {
            name: queue for name, queue in QUEUES.items() if not (self.team.blind and queue.tells_verdicts)
        }
        self._offered |= {
            name: queue for name, queue in SECOND_LOOKS.items() if name != "conflicts" or team.may_adjudicate(self.by)
        }
        if self.query:
            self._offered[SEARCH] = Queue("Search", "It matches your search.", lambda state: True)

    def _order(self, queue: str) -> dict[int, None]:
        """A queue's records, decided or not. They change only when a review comes, so they are kept till then."""
        if self._orders[0] != self.board.stamp:
            self._orders = (self.board.stamp, {})
        orders = self._orders[1]
        if queue not in orders:
            orders[queue] = dict.fromkeys(state.id for state in queues.ordered(self.board, queue))
        return orders[queue]

    def _count(self, queue: str) -> int:
        if queue in QUEUES:
            order = self._order(queue)
            return len(order) - len(order.keys() & self._closed)
        return len(self._waiting(queue))

    def _waiting(self, queue: str) -> list[int]:
        states = self.board.states
        if queue in QUEUES:
            return [record_id for record_id in self._order(queue) if record_id not in self._closed]
        if queue == SEARCH:
            return [record_id for record_id in self._matches if record_id in states and record_id not in self._searched]
        if queue == "older" and not self._outdated:
            return []
        holds = SECOND_LOOKS[queue].holds
        found = [states[key] for key in self.board.decided if holds(states[key])]
        if queue == "older":
            found = [
                state
                for state in found
                if any(
                    entry.person == self.by and entry.protocol_id in self._outdated for entry in state.people.standing
                )
            ]
        return sorted(state.id for state in found if not queues.hidden(state, self.team, self.by))
