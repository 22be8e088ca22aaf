"""The files that a review gives, and what is said about them, for the app and the notebook."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from workbench.analysis import full_text
from workbench.project import Project, queries
from workbench.reporting.flow import Flow
from workbench.storage.backups import ENDING
from workbench.wording import plural

FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "RIS": ".ris", "JSON Lines": ".jsonl"}
RIS = "RIS is for Zotero, EndNote, Rayyan, Covidence and ASReview. Verdicts are in its notes and keywords."
CONTENTS = "The report has the PRISMA diagram, a methods text to paste, agreement, the audit, cost and prompts."
FREEZING = "Freeze the report that you submit. It stays in the project, and can never be changed or deleted."
UNBLINDS = (
    "Blind mode is on, but the report and the decision log cover everyone's decisions and the models' "
    "verdicts. If you are still screening, opening them unblinds you."
)
UNBLINDS_FULL_TEXT = (
    "Some full texts still need a blind decision. The report, the decision log and the list of excluded reports "
    "show what others decided, so if you are one of the readers, opening them unblinds you."
)
BACKUP = (
    "A backup is one file with the records, documents, criteria, the models' answers and everyone's decisions. "
    "It holds no API key. You can make one at any time, even during a run or while others are screening."
)


class File(NamedTuple):
    label: str
    name: str
    write: Callable[[Path], object]


def for_a_journal(project: Project, flow: Flow, whole: bool) -> list[File]:
    """Unless `whole`, only those that show nobody's decisions."""
    name = project.path.stem
    diagrams = [File(f"Diagram as {kind.upper()}", f"{name}-flow.{kind}", project.report) for kind in ("svg", "png")]
    if not whole:
        return diagrams
    excluded = [
        File(f"Excluded reports as {kind.upper()}", f"{name}-excluded.{kind}", project.export_excluded)
        for kind in (("csv", "ris") if flow.total.full_text["exclude"] else ())
    ]
    report = File("Download the report", f"{name}-report.html", project.report)
    return [report, *diagrams, File("Decision log", f"{name}-decisions.csv", project.report), *excluded]


def unsettled(project: Project, viewer: str | None, reader: str) -> tuple[str, str]:
    """A warning, if any record is still open, and the step where it is decided."""
    reports = queries.full_text_board(project, viewer, reader)
    last = reports if reports.panel.takes_all else queries.board(project, viewer)
    counts = Counter(map(full_text.fate, last.states.values()))
    left = counts["unsure"] + counts["pending"]
    warning = f"Still unsure or pending: {plural(left, 'record')}. They are exported as such." if left else ""
    return warning, "full_text" if last is reports else "adjudicate"


def backup_name(project: Project) -> str:
    return f"{project.path.stem} {datetime.now():%Y-%m-%d %H%M}{ENDING}"
