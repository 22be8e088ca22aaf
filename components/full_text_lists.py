"""The full-text stage outside the desk: texts to retrieve, documents and studies, for the app and the notebook."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.analysis import queues
from workbench.analysis.verdicts import Board
from workbench.components import layout, markup, record_card
from workbench.errors import InputError
from workbench.project import Project, queries
from workbench.records import Record
from workbench.storage.documents import Document
from workbench.wording import plural

STATES = {"not_retrieved": "Not retrieved", "awaiting_classification": "Awaiting classification", "ongoing": "Ongoing"}
NOTHING_SOUGHT = "No full text is sought yet. A record comes here once it is included on its title and abstract."
MATCHING = "PDF, Word, HTML or text files, or a ZIP of them. Each is matched by its DOI, title or record number."
GROUPING = "Several reports of one study count as one study in the PRISMA diagram. Each is still assessed on its own."
_LISTED = 200


class Standing(NamedTuple):
    sought: int
    readable: int
    missing: list[Record]
    marked: dict[int, str]

    def facts(self) -> str:
        figures = {"Sought": self.sought, "Ready to read": self.readable, "To retrieve": len(self.missing)}
        return markup.facts(figures | {"Set aside": len(self.marked)})


def standing(project: Project, board: Board) -> Standing:
    states = board.states.values()
    marked = {state.id: state.report.retrieval for state in states if state.report and state.report.retrieval}
    return Standing(len(states), sum(map(queues.can_be_read, states)), project.to_retrieve(), marked)


def _label(record_id: int, title: str) -> str:
    return f"{record_id}. {markup.shorten(' '.join(title.split()), 110) or '(no title)'}"


def label(record: Record) -> str:
    return _label(record.id, record.title)


def labels(project: Project, ids: Iterable[int]) -> dict[int, str]:
    return {key: _label(key, title) for key, title in queries.titles(project, ids).items()}


def with_documents(project: Project, sought: dict[int, str]) -> dict[int, str]:
    """A file can match a record that is not sought, and must still be within reach."""
    return sought | labels(project, {document.record_id for document in project.documents()}.difference(sought))


def to_retrieve(records: Sequence[Record]) -> str:
    if not records:
        return markup.notice("No text is left to retrieve.", "success")
    rows = [
        (
            markup.text(label(record)),
            markup.text(", ".join(filter(None, (*record.authors[:1], record.journal, record.year)))),
            record_card.doi_link(record) or "none",
        )
        for record in records[:_LISTED]
    ]
    more = f"The first {_LISTED} of {len(records):,}. The download has them all." if len(records) > _LISTED else ""
    table = markup.raw_table(("Record", "Source", "DOI"), rows)
    return layout.scrolling(table) + markup.paragraph(more, "rw-quiet")


def document(entry: Document) -> str:
    facts = [plural(entry.pages, "page") if entry.pages else "", f"dated {entry.date}" if entry.date else "no date"]
    flag = "It seems to give orders to the reviewer. Judge it by the criteria alone." if entry.flagged else ""
    warnings = filter(None, (entry.problem and f"It cannot be read. {entry.problem}", flag))
    return (
        f'<b class="rw-text">{markup.text(entry.name)}</b>'
        + markup.paragraph(", ".join(filter(None, facts)), "rw-quiet")
        + "".join(markup.notice(message, "warning") for message in warnings)
    )


def unreadable(board: Board) -> str:
    rows = [
        (state.id, each.name, each.problem)
        for state in board.states.values()
        for each in (state.report.documents if state.report else ())
        if each.problem
    ]
    return markup.table(("Record", "Document that cannot be read", "Why"), rows[:_LISTED]) if rows else ""


def chosen(record_id: int | None) -> int:
    if record_id is None:
        raise InputError("Choose a record first.")
    return record_id


def attached(documents: Sequence[Document]) -> tuple[str, markup.Tone]:
    problems = [f"{each.name} cannot be read. {each.problem}" for each in documents if each.problem]
    return "\n".join([f"Attached {plural(len(documents), 'document')}.", *problems]), (
        "warning" if problems else "success"
    )
