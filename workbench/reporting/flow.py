"""The counts of a PRISMA 2020 flow diagram. Each record has one fate, so they add up."""

from collections import Counter
from dataclasses import dataclass, field

from workbench.analysis import full_text
from workbench.analysis.full_text import NO_REASON
from workbench.analysis.people import People
from workbench.analysis.verdicts import Board, State
from workbench.storage import decisions, imports, reports, settings, studies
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
    "sent_on": "Sent straight to full text",
}
PASSED_READ = {"included": "Included by people", "unsure_sent_on": "Unsure, and sent to full text"}
NOT_SCREENED = {"pending": "No verdict", "unread_unsure": "Unsure, and unread", **PASSED_UNREAD}
SCREENED = {
    "excluded": "Excluded by people",
    "unsure": "Marked unsure by people",
    "conflict": "In conflict between people",
    **PASSED_READ,
}
AT_FULL_TEXT = {
    "not_retrieved": full_text.STATES["not_retrieved"],
    "pending": "Not yet assessed",
    "exclude": "Excluded",
    "awaiting_classification": full_text.STATES["awaiting_classification"],
    "ongoing": full_text.STATES["ongoing"],
    "unsure": "Not yet settled",
    "include": "Included",
}


@dataclass
class Arm:
    """The records that came by one route."""

    sources: Counter[tuple[str, str]] = field(default_factory=Counter)  # by kind and source
    fates: Counter[str] = field(default_factory=Counter)  # by the keys of REMOVED, NOT_SCREENED and SCREENED
    reasons: Counter[str] = field(default_factory=Counter)  # of the records that people read and excluded
    full_text: Counter[str] = field(default_factory=Counter)  # the reports sought, by the keys of AT_FULL_TEXT
    full_text_reasons: Counter[str] = field(default_factory=Counter)
    included: Counter[int] = field(default_factory=Counter)  # reports, by study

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
        """Every record that passed on title and abstract, read or not."""
        return sum(self.fates[fate] for fate in (*PASSED_READ, *PASSED_UNREAD))

    @property
    def assessed(self) -> int:
        return self.full_text.total() - self.full_text["not_retrieved"] - self.full_text["pending"]

    @property
    def studies(self) -> int:
        """Those with a report that is included."""
        return len(self.included)


@dataclass
class Flow:
    """In an updated review, `databases` and `other` hold the latest search round and `previous` all before it."""

    databases: Arm = field(default_factory=Arm)
    other: Arm = field(default_factory=Arm)
    previous: Arm = field(default_factory=Arm)
    people_needed: int = 1
    short_of_people: int = 0  # records decided by fewer than that
    full_text_begun: bool = False
    full_text_people: int = 1
    full_text_short: int = 0
    full_text_not_sought: int = 0  # decided at full text, though not included on title and abstract

    @property
    def total(self) -> Arm:
        return self.databases + self.other + self.previous

    @property
    def new_studies(self) -> int:
        """A new report of a study that was included before makes no new study."""
        return self.total.studies - self.previous.studies

    @property
    def unfinished(self) -> list[str]:
        """What makes the report a draft."""
        total = self.total
        counts = {
            "pending": total.fates["pending"],
            "unsure": total.fates["unsure"] + total.fates["unread_unsure"],
            "in conflict": total.fates["conflict"],
            f"decided by fewer than {self.people_needed} people": self.short_of_people,
        }
        found = [f"{plural(count, 'record')} {what}" for what, count in counts.items() if count]
        reports = {
            "not yet assessed": total.full_text["pending"] * self.full_text_begun,
            "unsure or in conflict at full text": total.full_text["unsure"],
            f"decided at full text by fewer than {self.full_text_people} people": self.full_text_short,
            "excluded without a reason": total.full_text_reasons[NO_REASON],
        }
        found += [f"{plural(count, 'report')} {what}" for what, count in reports.items() if count]
        return found if total.identified else ["no records imported"]

    @property
    def draft(self) -> bool:
        return bool(self.unfinished)

    def _repr_html_(self) -> str:
        total = self.total
        rows = [("Identified", total.identified), ("Duplicates", total.duplicates)]
        rows += [(label, total.fates[fate]) for fate, label in (REMOVED | NOT_SCREENED | SCREENED).items()]
        if self.full_text_begun:
            rows += [(f"Full text: {label.lower()}", total.full_text[fate]) for fate, label in AT_FULL_TEXT.items()]
            rows += [("Studies included", total.studies)]
        return html_summary("Flow of records (draft)" if self.draft else "Flow of records", rows)


def fate_of(state: State, sought: bool = False) -> str:
    outcome = {"include": "included", "exclude": "excluded"}.get(state.verdict)
    if sought and not outcome:  # the protocol has no reviewer of abstracts
        return "unsure_sent_on" if state.people.readings else "sent_on"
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


def count(connection: Connection, board: Board, at_full_text: Board) -> Flow:
    team, people = settings.team(connection), decisions.people(connection)
    flow = Flow(people_needed=team.people_needed(people), full_text_people=team.at("full_text").people_needed(people))
    flow.full_text_begun = full_text.begun(at_full_text)
    listing = imports.listing(connection)
    latest = max((entry.search.round for entry in listing), default=1)

    def arm_for(search_round: int, searched: bool) -> Arm:
        return flow.previous if search_round < latest else flow.databases if searched else flow.other

    for entry in listing:
        search = entry.search
        source = (search.kind, search.source or entry.file_name)
        arm_for(search.round, search.kind != "other").sources[source] += entry.records_read
    rounds, searched = imports.search_rounds(connection), reports.found_by_searching(connection)
    criteria, study = full_text.criteria_of(at_full_text), studies.ids(connection)
    for key, state in board.states.items():
        report = at_full_text.states.get(key)
        sought = bool(report and full_text.sought(report))
        arm, fate = arm_for(rounds[key], (key, rounds[key]) in searched), fate_of(state, sought)
        arm.fates[fate] += 1
        if fate == "excluded":
            arm.reasons[_reason(state.people)] += 1
        flow.short_of_people += bool(state.people.verdict) and not state.people.enough(flow.people_needed)
        if not (report and sought):
            flow.full_text_not_sought += bool(report)
            continue
        arm.full_text[full_text.fate(report)] += 1
        flow.full_text_short += full_text.short_of_people(report, flow.full_text_people)
        if report.verdict == "exclude":
            arm.full_text_reasons[full_text.primary_reason(report, criteria) or NO_REASON] += 1
        elif report.verdict == "include":
            arm.included[study.get(key, key)] += 1
    return flow
