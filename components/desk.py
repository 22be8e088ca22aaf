"""One person's sitting at the desk: the record on screen, and what each key does.

The app and the notebook both show `view()` through desk.js, and hand its events to `handle()`.
"""

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

from workbench.analysis import queues
from workbench.analysis.queues import AUDIT, SEARCH, SECOND_LOOKS
from workbench.components import desk_markup
from workbench.components.desk_queues import DeskQueues, FullTextQueues
from workbench.components.desk_reader import MOVES, Reader
from workbench.deciding import check_stage, person
from workbench.errors import InputError, WorkbenchError
from workbench.project import queries
from workbench.protocol import Stage
from workbench.storage import annotations
from workbench.wording import plural

if TYPE_CHECKING:
    from workbench.project import Project

_CLAIM_SECONDS = 300
_SITTINGS: "WeakSet[Sitting]" = WeakSet()
_sittings_lock = threading.Lock()


class Bulk(NamedTuple):
    """A bulk decision that waits for confirmation. Its records are fixed when it is counted."""

    verdict: str
    ids: list[int]


class Sitting:
    def __init__(
        self,
        project: "Project",
        by: str,
        blind: bool = False,
        explain: Callable[[WorkbenchError], str] = str,
        stage: Stage = "abstract",
    ) -> None:
        self.project = project
        self.by = person(by)
        self.stage = check_stage(stage)
        self.reader = Reader(project) if stage == "full_text" else None
        self.queues = (FullTextQueues if self.reader else DeskQueues)(project, self.by, blind)
        self._keeps_typing = False
        self.queue = ""
        self.query = ""
        self.current: int | None = None
        self.message = ""
        self.error = ""
        self.bulk: Bulk | None = None
        self._explain = explain
        self._turn = secrets.token_hex(8)
        self._trail: list[int] = []
        self._skipped: set[int] = set()
        self._audit_waiting = False
        self._active_at = time.monotonic()
        self._lock = threading.RLock()
        with _sittings_lock:
            _SITTINGS.add(self)

    @property
    def takes_bulk(self) -> bool:
        return self.stage == "abstract" and self.queue != AUDIT

    def view(self) -> dict[str, Any]:
        with self._lock:
            self.queues.refresh()
            counts = {name: self.queues.count(name) for name in self.queues.offered}
            if self.queue not in counts or (counts.get(AUDIT) and not self._audit_waiting and self.queue != AUDIT):
                self._open(next((name for name in self.queues.starting_order if counts.get(name)), "everything"))
            self._audit_waiting = bool(counts.get(AUDIT))
            if self.current not in self.queues.board.states and (self.current or counts[self.queue]):
                self._advance()
            dossier = (
                self.queues.visible(queries.dossier(self.project, self.current, self.stage)) if self.current else None
            )
            if dossier and self.reader:
                self.reader.follow(dossier)
            why = self.queues.offered[self.queue].why
            if dossier and self.queue == "unsure" and not dossier.hidden:
                why = queues.why_unsure(dossier.state)
            html = desk_markup.render(self, counts, why, dossier)
            return {"html": html, "turn": self._turn, "record": self.current, "keep": self._keeps_typing}

    def handle(self, event: Mapping[str, Any]) -> None:
        with self._lock:
            # An event names the screen that it came from. One from any other screen is dropped.
            if event.get("turn") != self._turn or event.get("record") != self.current:
                return
            self._turn, self._active_at, self.message, self.error = secrets.token_hex(8), time.monotonic(), "", ""
            try:
                self._act(str(event["action"]), str(event.get("value") or ""), event)
            except WorkbenchError as error:
                self.error = f"Not saved. {self._explain(error)}"
            self._keeps_typing = bool(self.error) or event["action"] in MOVES

    def _act(self, action: str, value: str, event: Mapping[str, Any]) -> None:
        if self.reader and action in MOVES:
            self.reader.move(action, value)
            return
        bulk, self.bulk = self.bulk, None
        note = str(event.get("note") or "").strip()
        deciding = action in ("decide", "reason")
        if self.current:
            self._annotate(self.current, "" if deciding or action == "confirm" else note, event.get("tags"))
        if deciding and self.current:
            self._decide(self.current, action, value, note, str(event.get("reason") or "").strip())
        elif action == "skip" and self.current:
            self._skipped.add(self.current)
            self._advance()
        elif action == "back" and self._trail:
            self.current = self._trail.pop()
        elif action == "undo":
            self._undo()
        elif action == "queue" and value in self.queues.offered:
            self._open(value)
        elif action == "search":
            self._search(value.strip())
        elif action == "bulk" and value in ("include", "exclude", "unsure") and self.takes_bulk:
            ids = self.queues.open_to_bulk(self.queue)
            self.bulk = Bulk(value, ids) if ids else None
            self.message = (
                "" if ids else "A bulk decision leaves alone what people have decided, which is all of these."
            )
        elif action == "confirm" and bulk:
            self.project.decide_many(
                bulk.ids, bulk.verdict, by=self.by, note=note, saw_models=not self.queues.team.blind
            )
            self.queues.done(bulk.ids)
            self.message = f"{plural(len(bulk.ids), 'record')}: {bulk.verdict}. One undo takes them all back."
            self._advance()

    def _decide(self, record_id: int, action: str, value: str, note: str, typed_reason: str) -> None:
        """The queues still hold the moment that was on screen, which is what the person saw."""
        board, verdict, reason = self.queues.board, value, ""
        if action == "reason":
            reasons = {entry.key: entry.reason for entry in board.panel.protocol.criteria_for(self.stage).numbered()}
            if value not in reasons:
                raise InputError("That is not one of the criteria. Choose the reason again.")
            verdict, reason = "exclude", reasons[value]
        elif verdict == "exclude" and self.stage == "full_text" and not (reason := typed_reason):
            raise InputError("An exclusion needs one primary reason. Press a criterion's number, or type a reason.")
        state = board.states[record_id]
        origin = "audit" if record_id in self.queues.audit else "search" if self.queue == SEARCH else "queue"
        others = any(decision.person != self.by for decision in state.people.standing)
        if others and self.queue in ("conflicts", "people_unsure") and self.queues.team.may_adjudicate(self.by):
            origin = "adjudication"
        how: dict[str, Any] = {"origin": origin, "queue": self.queue, "saw_models": not self.queues.hides_models(state)}
        self.project.decide(record_id, verdict, by=self.by, note=note, reason=reason, stage=self.stage, **how)
        self.message = f"Record {record_id}: {verdict}."
        self.queues.done([record_id])
        if self.queue in SECOND_LOOKS:
            self._skipped.add(record_id)  # or "unsure" would stay on screen in a queue of unsure records
        self._advance()

    def _annotate(self, record_id: int, note: str, typed: object) -> None:
        tags = None if typed is None else list(dict.fromkeys(filter(None, map(str.strip, str(typed).split(",")))))
        if tags is not None:
            own = [entry for entry in queries.dossier(self.project, record_id).annotations if entry.person == self.by]
            tags = None if tags == annotations.tags(own) else tags
        if note or tags is not None:
            self.project.annotate(record_id, by=self.by, note=note, tags=tags)
            self.message = f"Record {record_id}: saved."

    def _undo(self) -> None:
        undone = self.project.undo(by=self.by, stage=self.stage)
        if not undone:
            self.message = "There is nothing to undo."
            return
        self.message = f"Took back your decision on {plural(len(undone), 'record')}."
        self._skipped.difference_update(undone)
        self.current = undone[0]
        self._trail = [record_id for record_id in self._trail if record_id != self.current]

    def _search(self, query: str) -> None:
        viewer = self.by if self.queues.team.blind else None
        self.query = query
        self.queues.matches = sorted(self.project.search(query, viewer=viewer)) if query else None
        self._open(SEARCH if query else "everything")

    def _open(self, queue: str) -> None:
        self.queue, self._skipped = queue, set()
        self._advance()
        self._trail = []

    def _advance(self) -> None:
        if self.current:
            self._trail.append(self.current)
        self.queues.refresh()
        waiting = self.queues.waiting(self.queue, len(self._skipped) + 20)
        if self._skipped.issuperset(waiting):
            self._skipped.clear()
        unskipped = [key for key in waiting if key not in self._skipped]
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
            if other.stage == self.stage and time.monotonic() - other._active_at < _CLAIM_SECONDS
        }
        deciders = {decision.person for decision in self.queues.board.states[record_id].people.standing}
        return bool(reading) and len(reading | deciders) >= self.queues.needed
