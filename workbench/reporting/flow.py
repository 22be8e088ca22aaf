"""The counts of a PRISMA 2020 flow diagram. Each record has one fate, so they add up."""

from collections import Counter
from dataclasses import dataclass, field

from workbench.analysis import people as people_rules
from workbench.analysis.people import People
from workbench.analysis.verdicts import Board, State
from workbench.storage import decisions, imports, reports, settings
from workbench.storage.database import Connection
from workbench.wording import html_summary, plural

REMOVED = {
    "automation_excluded": "Marked ineligible by automation",
    "bulk_excluded": "Excluded in bulk, unread",
    "imported_excluded": "Excluded by imported decisions",
}
PASSED_UNREAD = {
    "automation_included": "Included by automation, not confirmed by a person",
    "bulk_included": "Included in bulk, unread",
    "imported_included": "Included by imported decisions",
}
NOT_SCREENED = {"pending": "No verdict", "unread_unsure": "Unsure, and unread", **PASSED_UNREAD}
SCREENED = {
    "excluded": "Excluded by people",
    "unsure": "Marked unsure by people",
    "conflict": "In conflict between people",
    "included": "Included by people",
}
NO_REASON = "No reason recorded"


@dataclass
class Arm:
    """The records that came by one route."""

    sources: Counter[tuple[str, str]] = field(default_factory=Counter)  # by kind and source
    fates: Counter[str] = field(default_factory=Counter)  # by the keys of REMOVED, NOT_SCREENED and SCREENED
    reasons: Counter[str] = field(default_factory=Counter)  # of the records that people read and excluded
    full_text: Counter[str] = field(default_factory=Counter)  # verdicts on the reports sought
    full_text_reasons: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Arm") -> "Arm":
        return Arm(**{name: counts + getattr(other, name) for name, counts in vars(self).items()})

    @property
    def identified(self) -> int:
        return self.sources.total()

    @property
    def duplicates(self) -> int:
        """Linked duplicates, and records that the project had already."""
        return self.identified - self.fates.total()

    @property
    def removed(self) -> int:
        return self.duplicates + sum(self.fates[fate] for fate in REMOVED)

    @property
    def not_screened(self) -> int:
        return sum(self.fates[fate] for fate in NOT_SCREENED)

    @property
    def screened(self) -> int:
        """Read by a person."""
        return sum(self.fates[fate] for fate in SCREENED)

    @property
    def sought(self) -> int:
        """Every record whose verdict on title and abstract is include, read or not."""
        return sum(self.fates[fate] for fate in ("included", *PASSED_UNREAD))

    @property
    def assessed(self) -> int:
        return self.full_text.total()


@dataclass
class Flow:
    """In an updated review, `databases` and `other` hold the latest search round and `previous` all before it."""

    databases: Arm = field(default_factory=Arm)
    other: Arm = field(default_factory=Arm)
    previous: Arm = field(default_factory=Arm)
    people_needed: int = 1
    short_of_people: int = 0  # records decided by fewer than that
    full_text_not_sought: int = 0  # decided at full text, though not included on title and abstract

    @property
    def total(self) -> Arm:
        return self.databases + self.other + self.previous

    @property
    def unfinished(self) -> list[str]:
        """What makes the report a draft."""
        total = self.total
        counts = {
            "pending": total.fates["pending"],
            "unsure": total.fates["unsure"] + total.fates["unread_unsure"],
            "in conflict": total.fates["conflict"],
            f"decided by fewer than {self.people_needed} people": self.short_of_people,
            "unsure or in conflict at full text": total.full_text["unsure"],
        }
        found = [f"{plural(count, 'record')} {what}" for what, count in counts.items() if count]
        return found if total.identified else ["no records imported"]

    @property
    def draft(self) -> bool:
        return bool(self.unfinished)

    def _repr_html_(self) -> str:
        total = self.total
        rows = [("Identified", total.identified), ("Duplicates", total.duplicates)]
        rows += [(label, total.fates[fate]) for fate, label in (REMOVED | NOT_SCREENED | SCREENED).items()]
        return html_summary("Flow of records (draft)" if self.draft else "Flow of records", rows)


def fate_of(state: State) -> str:
    outcome = {"include": "included", "exclude": "excluded"}.get(state.verdict)
    if state.people.readings:
        return "conflict" if state.people.conflict else outcome or "unsure"
    if not outcome:
        return "pending" if state.verdict == "pending" else "unread_unsure"
    if not state.people.verdict:
        return f"automation_{outcome}"
    return f"{'bulk' if state.people.standing[-1].origin == 'bulk' else 'imported'}_{outcome}"


def _reason(people: People) -> str:
    """One reason a record, so that reasons add up: a ruling's, else the latest given."""
    given = [entry for entry in people.readings if entry.verdict == "exclude" and entry.reason.strip()]
    given.sort(key=lambda entry: entry.origin == "adjudication")
    return given[-1].reason.strip() if given else NO_REASON


def count(connection: Connection, board: Board) -> Flow:
    flow = Flow(people_needed=settings.team(connection).people_needed(decisions.people(connection)))
    listing = imports.listing(connection)
    latest = max((entry.search.round for entry in listing), default=1)

    def arm_for(search_round: int, searched: bool) -> Arm:
        return flow.previous if search_round < latest else flow.databases if searched else flow.other

    for entry in listing:
        search = entry.search
        source = (search.kind, search.source or entry.file_name)
        arm_for(search.round, search.kind != "other").sources[source] += entry.records_read
    rounds, searched = imports.search_rounds(connection), reports.found_by_searching(connection)
    histories = decisions.by_group(connection, reports.decided_at_full_text(connection))
    for key, state in board.states.items():
        arm, fate = arm_for(rounds[key], (key, rounds[key]) in searched), fate_of(state)
        arm.fates[fate] += 1
        if fate == "excluded":
            arm.reasons[_reason(state.people)] += 1
        flow.short_of_people += bool(state.people.verdict) and not state.people.enough(flow.people_needed)
        full_text = people_rules.combine(histories.get(key, ()), "full_text")
        if not (full_text.verdict and full_text.readings):
            continue
        if state.verdict != "include":
            flow.full_text_not_sought += 1
            continue
        arm.full_text[full_text.verdict] += 1
        if full_text.verdict == "exclude":
            arm.full_text_reasons[_reason(full_text)] += 1
    return flow
