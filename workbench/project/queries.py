"""What our own front ends ask of a project. These give the engine's types, so they are not part of the public API."""

from collections.abc import Iterable, Sequence
from typing import Any

from workbench import deciding
from workbench.analysis import extraction, full_text, revisions
from workbench.analysis.dossier import Dossier, gather
from workbench.analysis.extraction import Extracted
from workbench.analysis.panel import Panel, Seat
from workbench.analysis.verdicts import Board, State
from workbench.documents import attaching
from workbench.documents.reader import picture
from workbench.project.base import ProjectFile
from workbench.protocol import Reviewer, Stage
from workbench.records import Record
from workbench.running import keyring
from workbench.storage import corrections, decisions, documents, imports, protocols, records, settings


def board(project: ProjectFile, viewer: str | None = None, stage: Stage = "abstract") -> Board:
    """Where every record of a stage stands; with a `viewer`, only those that this person has decided."""
    whole = project._boards[deciding.check_stage(stage)].current()
    return whole.decided_by(viewer) if viewer else whole


def dossier(project: ProjectFile, record_id: int, stage: Stage = "abstract") -> Dossier:
    with project._database.read() as connection:
        panel = Panel(protocols.latest(connection), deciding.check_stage(stage))
        return gather(connection, panel, deciding.kept_id(connection, int(record_id)))


def counts(project: ProjectFile) -> tuple[int, int, int]:
    """Records, duplicates among them, and screened records without an abstract."""
    with project._database.read() as connection:
        return records.counts(connection)


def revision(project: ProjectFile) -> int:
    """A number that rises whenever the records or their duplicate groups change."""
    with project._database.read() as connection:
        return settings.revision(connection)


def titles(project: ProjectFile, ids: Iterable[int]) -> dict[int, str]:
    """In the order given, without loading any abstract."""
    wanted = list(ids)
    with project._database.read() as connection:
        found = records.cells(connection, wanted, ["title"])
    return {key: found[key]["title"] for key in wanted if key in found}


def compare(project: ProjectFile, ids: Sequence[int]) -> list[tuple[Record, str]]:
    """Records as they were imported, each with the name of its source."""
    with project._database.read() as connection:
        sources = records.sources(connection, ids)
        found = {record.id: record for record in records.originals(connection, ids)}
    return [(found[record_id], sources[record_id]) for record_id in ids if record_id in sources]


def search_rounds(project: ProjectFile) -> dict[int, int]:
    """The search round that first found each screened record."""
    with project._database.read() as connection:
        return imports.search_rounds(connection)


def outdated_protocols(project: ProjectFile) -> set[int]:
    with project._database.read() as connection:
        return revisions.outdated_protocols(connection)


def has_key(project: ProjectFile, reviewer: Reviewer) -> bool:
    return bool(keyring.recall(project.path, project.protocol.resolved(reviewer)))


def corrections_stamp(project: ProjectFile) -> int:
    """Changes with every correction."""
    with project._database.read() as connection:
        return corrections.latest_id(connection)


def extracted_ids(project: ProjectFile, board: Board, reviewer: str, unverified: bool = False) -> list[int]:
    found = extraction.extractor(board.panel, reviewer)
    with project._database.read() as connection:
        return (extraction.unverified if unverified else extraction.covered)(connection, board, found)


def extracted(project: ProjectFile, board: Board, reviewer: str, ids: Iterable[int]) -> list[Extracted]:
    with project._database.read() as connection:
        return list(extraction.rows(connection, board, extraction.extractor(board.panel, reviewer), ids))


def outputs(
    project: ProjectFile, board: Board, states: Sequence[State], seats: Sequence[Seat]
) -> dict[tuple[int, Seat], dict[str, Any]]:
    with project._database.read() as connection:
        return extraction.outputs_of(connection, board.panel, states, seats)


def distribution(project: ProjectFile, board: Board, seat: Seat, output: str) -> list[Any]:
    with project._database.read() as connection:
        return extraction.distribution(connection, board, seat, output)


def full_text_people(project: ProjectFile) -> int:
    """How many people each full text needs."""
    with project._database.read() as connection:
        return project.team.at("full_text").people_needed(decisions.people(connection))


def withheld_from(project: ProjectFile, reader: str) -> set[int]:
    """The reports that others have decided, and that still need a blind decision which `reader` could give."""
    if not project.team.at("full_text").blind:
        return set()
    reports, needed = board(project, stage="full_text"), full_text_people(project)
    decided = ((key, reports.states[key].people) for key in reports.decided)
    return {key for key, people in decided if not (people.decided_by(reader) or people.enough(needed))}


def full_text_board(project: ProjectFile, viewer: str | None = None, reader: str | None = None) -> Board:
    """The stage as a person may see it: a `viewer` in blind mode, or a `reader` when only this stage is blind."""
    reports = board(project, viewer, "full_text")
    return reports if viewer or reader is None else full_text.veiled(reports, withheld_from(project, reader))


def page_image(
    project: ProjectFile, document_id: int, page: int, spans: Sequence[tuple[int, int]] = ()
) -> bytes | None:
    """A page of a PDF as a JPEG, with spans of its text highlighted. None for other formats."""
    with project._database.read() as connection:
        document = attaching.existing(connection, document_id)
        if document.format != "pdf" or not 1 <= page <= document.pages:
            return None
        content, text = documents.content(connection, document.checksum), documents.pages(connection, document.id)
    return picture(content, page, text[page - 1], spans) if content else None
