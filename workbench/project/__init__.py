"""Project: the one door to a review, for the app, the notebook and the command line. It only delegates."""

from workbench.project.decisions import Decisions
from workbench.project.documents import Documents
from workbench.project.extraction import Extractions
from workbench.project.full_text import FullText
from workbench.project.judging import Judging
from workbench.project.learning import Learning
from workbench.project.recall import Recall
from workbench.project.records import Records
from workbench.project.reports import Reports
from workbench.project.results import Outcomes
from workbench.project.runs import Runs
from workbench.wording import html_summary, listed, money


class Project(Records, Runs, Outcomes, Extractions, Documents, FullText, Decisions, Learning, Recall, Judging, Reports):
    """One review in one SQLite file, opened or created. Threads may share it, and processes the file."""

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r})"

    def _repr_html_(self) -> str:
        status = self.status()
        rows = [("File", str(self.path)), ("Records", f"{status['records']:,} ({status['duplicates']:,} duplicates)")]
        rows += [("Reviews", listed(status["reviews"])), ("Cost", money(status["cost_usd"], status["unpriced_calls"]))]
        rows += [] if self.team.blind else [("Verdicts", listed(status["verdicts"]))]
        return html_summary(self.protocol.title or self.path.stem, rows)
