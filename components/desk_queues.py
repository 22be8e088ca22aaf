"""The queues as one person finds them at one moment: which are on offer, and what waits in each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from workbench.analysis import queues
from workbench.analysis.dossier import Dossier
from workbench.analysis.people import NOBODY, combine
from workbench.analysis.queues import AUDIT, FULL_TEXT, LIKELY, QUEUES, SEARCH, SECOND_LOOKS, SPECIAL
from workbench.analysis.verdicts import Board, State
from workbench.project import queries
from workbench.protocol import Team

if TYPE_CHECKING:
    from workbench.project import Project

_DONE = "done"  # this person has decided it, or enough others have


class DeskQueues:
    listed = QUEUES
    starting_order: tuple[str, ...] = (AUDIT, "disagreements", "unsure", "included")

    def __init__(self, project: "Project", by: str, blind: bool) -> None:
        self._project = project
        self._by = by
        self._blind = blind  # for this sitting, whatever the team's setting
        self.matches: list[int] | None = None  # what is left of the latest search
        self._stamp: object = None
        self._orders: dict[str, dict[int, None]] = {}
        self._outdated: set[int] = set()
        self._basis: object = None
        self._last: Board
        self._sorted: dict[str, set[int]]  # decided records: by second look, read in LIKELY, or _DONE
        self._revision = -1
        self._rounds: dict[int, int] = {}
        self._latest_first: list[int] = []

    def refresh(self) -> None:
        project = self._project
        self._load(project.team.replace(blind=True) if self._blind else project.team)
        team = self.team
        self.needed = team.people_needed([*project.people(), self._by] if team.removed else [])
        self._sort_decided()
        # A sampled record comes up in the audit's queue alone, where it is screened blind.
        self._closed = self._sorted[_DONE] | self.audit.keys() if self.audit else self._sorted[_DONE]
        self.offered = {LIKELY: SPECIAL[LIKELY]}
        self.offered |= {
            name: queue for name, queue in self.listed.items() if not (self.models_hidden and queue.tells_verdicts)
        }
        self.offered |= {
            name: queue for name, queue in SECOND_LOOKS.items() if name != "conflicts" or team.may_adjudicate(self._by)
        }
        self.offered |= {AUDIT: SPECIAL[AUDIT]} | ({} if self.matches is None else {SEARCH: SPECIAL[SEARCH]})
        if self._stamp != self.board.stamp:
            self._stamp, self._orders = self.board.stamp, {}

    def _sort_decided(self) -> None:
        """Only the records that changed are looked at again: one bulk decision can cover tens of thousands."""
        board, basis = self.board, (self.needed, self._outdated)
        if basis != self._basis:
            self._basis, self._last, self._sorted = basis, Board(board.panel, {}), defaultdict(set)
        last, self._last = self._last, board
        if last is board:
            return
        now, then = board.states, last.states
        changed = [key for key in board.decided if now[key] is not then.get(key)]
        stale = (last.decided - board.decided).union(changed)
        for ids in self._sorted.values():
            ids -= stale
        for key in changed:
            for place in self._places(now[key]):
                self._sorted[place].add(key)

    def _places(self, state: State) -> Iterator[str]:
        people = state.people
        own = [decision.protocol_id for decision in people.standing if decision.person == self._by]
        if own or people.enough(self.needed):
            yield _DONE
        if (read := people.readings) and read[0].queue == LIKELY:
            yield LIKELY
        for name, queue in SECOND_LOOKS.items():
            if queue.holds(state) and (name != "older" or self._outdated.intersection(own)):
                yield name

    def _load(self, team: Team) -> None:
        self.board, self.team, self.models_hidden = queries.board(self._project), team, team.blind
        self._outdated = queries.outdated_protocols(self._project)
        self.audit = dict.fromkeys(self._project.audit_sample())

    def hides(self, state: State) -> bool:
        return state.id in self.audit or queues.hidden(state, self.team, self._by)

    def hides_models(self, state: State) -> bool:
        return self.hides(state)

    def visible(self, dossier: Dossier) -> Dossier:
        """As much of it as this person may see."""
        if self.hides(dossier.state):
            return dossier.blinded(self._by)
        later = [entry for entry in dossier.history if entry.stage == "full_text" and entry.person != self._by]
        if later and self.team.at("full_text").blind and not combine(dossier.history, "full_text").decided_by(self._by):
            return dossier._replace(history=[entry for entry in dossier.history if entry not in later])
        return dossier

    def done(self, ids: Iterable[int]) -> None:
        """A search lists decided records too, so it must be told which have been dealt with."""
        gone = set(ids)
        self.matches = self.matches and [record_id for record_id in self.matches if record_id not in gone]

    def _order(self, queue: str) -> dict[int, None]:
        """A queue's records, decided or not. They change only when a review comes, so they are kept till then."""
        if queue not in self._orders:
            self._orders[queue] = dict.fromkeys(state.id for state in queues.ordered(self.board, queue))
        return self._orders[queue]

    def count(self, queue: str) -> int:
        if queue in self.listed or queue == LIKELY:
            order = self._order("everything" if queue == LIKELY else queue)
            return len(order) - len(order.keys() & self._closed)
        return len(self.waiting(queue))

    def waiting(self, queue: str, most: int | None = None) -> list[int]:
        return list(islice(self._waiting(queue), most))

    def _waiting(self, queue: str) -> Iterable[int]:
        states = self.board.states
        if queue in self.listed:
            return (key for key in self._order(queue) if key not in self._closed)
        if queue == LIKELY:
            return self._likeliest()
        if queue == AUDIT:
            return self.audit
        if queue == SEARCH:
            return (key for key in self.matches or () if key in states)
        return sorted(key for key in self._sorted[queue] if not self.hides(states[key]))

    def open_to_bulk(self, queue: str) -> list[int]:
        """A bulk decision never replaces one's own reading, settles a second look, or enters an audit's sample."""
        waiting = [] if queue in SECOND_LOOKS else self.waiting(queue)
        return [
            key for key in waiting if key not in self.audit and not self.board.states[key].people.decided_by(self._by)
        ]

    def _likeliest(self) -> Iterator[int]:
        if self._revision != (revision := queries.revision(self._project)):
            self._revision, self._rounds = revision, queries.search_rounds(self._project)
            self._latest_first = sorted({1, *self._rounds.values()}, reverse=True)
        ranked, states, passed = self._project.likely_order().ids, self.board.states, set(self._closed)
        # The latest search comes first, because each has a stopping test of its own.
        for search_round in self._latest_first:
            for key in chain(ranked, states):  # the ranking may not have caught up with an import
                if self._rounds.get(key, 1) == search_round and key in states and key not in passed:
                    passed.add(key)
                    yield key

    def read_in_order(self) -> list[bool]:
        """For each record read in the learning queue, whether it was kept. In blind mode, only one's own."""
        states = (self.board.states[key] for key in self._sorted[LIKELY])
        firsts = [
            (state.people.readings[0].id, state.verdict != "exclude") for state in states if not self.hides(state)
        ]
        return [kept for _, kept in sorted(firsts)]


class FullTextQueues(DeskQueues):
    """With no audit and no learning. People can be blind to each other while they see the agent's advice."""

    listed = FULL_TEXT
    starting_order = ("assess", "conflicts", "no_document")

    def refresh(self) -> None:
        super().refresh()
        self.offered = {name: queue for name, queue in self.offered.items() if name not in (LIKELY, AUDIT, "older")}

    def _load(self, team: Team) -> None:
        self.board, self.team = queries.board(self._project, stage="full_text"), team.at("full_text")
        self.models_hidden, self.audit = team.blind, {}

    def hides(self, state: State) -> bool:
        # Blind is the default here, so with no adjudicator named, a third person must be able to settle a conflict.
        settles = state.people.conflict and state.people.enough(self.needed) and self.team.may_adjudicate(self._by)
        return super().hides(state) and not settles

    def hides_models(self, state: State) -> bool:
        return self.models_hidden and self.hides(state)

    def visible(self, dossier: Dossier) -> Dossier:
        if not self.hides(dossier.state):
            return dossier
        blind = dossier.blinded(self._by)
        if self.models_hidden:
            return blind
        return blind._replace(state=dossier.state._replace(people=NOBODY), answers=dossier.answers)
