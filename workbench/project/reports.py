"""Project's methods for the report."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from workbench.analysis import verdicts
from workbench.analysis.panel import Panel
from workbench.analysis.verdicts import Board, State
from workbench.errors import InputError
from workbench.project import queries
from workbench.project.base import ProjectFile
from workbench.reporting import decision_log, diagram, exports, images
from workbench.reporting.flow import Flow, count
from workbench.storage import protocols, reports
from workbench.storage.database import Connection
from workbench.storage.reports import FrozenReport

_ENDINGS = (".html", ".htm", ".svg", ".png", ".csv")


class Reports(ProjectFile):
    def flow(self) -> Flow:
        """The counts of the PRISMA 2020 flow diagram."""
        with self._one_moment() as moment:
            return count(*moment)

    def report(self, path: str | PathLike[str], *, freeze: bool = False, frozen: int | None = None) -> Path:
        """Write the report (.html), its PRISMA diagram (.svg, .png) or the decision log (.csv).

        `freeze` also keeps the report in the project, and `frozen` writes one kept earlier, unchanged.
        """
        target = Path(path).expanduser()
        ending = target.suffix.lower()
        if target.resolve() == self.path:
            raise InputError("That is the project file itself. Write the report to another name.")
        if ending not in _ENDINGS:
            raise InputError(
                f"{target.name} has an ending that a report cannot have. Use .html for the report, .svg or .png for "
                "its diagram, or .csv for the decision log."
            )
        if freeze and frozen is not None:
            raise InputError("Either freeze today's report or open a frozen one, not both.")
        if ending in (".html", ".htm"):
            title, html = self._render() if frozen is None else ("", self._frozen(frozen))
            with exports.replacing(target) as file:
                file.write(html.encode())
            if freeze:  # last, because it cannot be taken back
                self._freeze(title, html)
        elif freeze or frozen is not None:
            raise InputError("Only the whole report is frozen. Give a file name that ends in .html.")
        elif ending == ".csv":
            with self._one_moment() as moment, exports.replacing(target) as file:
                decision_log.write(file, *moment)
        else:
            drawing = diagram.lay_out(self.flow())
            with exports.replacing(target) as file:
                file.write(images.png(drawing) if ending == ".png" else images.svg(drawing).encode())
        return target

    def freeze_report(self) -> FrozenReport:
        """Keep today's report in the project, for good."""
        return self._freeze(*self._render())

    def frozen_reports(self) -> list[FrozenReport]:
        with self._database.read() as connection:
            return reports.listing(connection)

    def _freeze(self, title: str, html: str) -> FrozenReport:
        with self._database.write() as connection:
            return reports.freeze(connection, title, html)

    def _frozen(self, number: int) -> str:
        with self._database.read() as connection:
            return reports.frozen(connection, number)

    def _render(self) -> tuple[str, str]:
        from workbench.reporting import document, facts  # they load NumPy

        with self._one_moment() as moment:
            gathered = facts.gather(*moment, self.path.stem)
        return document.title(gathered), document.render(gathered)

    @contextmanager
    def _one_moment(self) -> Iterator[tuple[Connection, Board, Board]]:
        """A view of the file and each stage's board that agree, even while others write."""
        board, later = queries.board(self), queries.board(self, stage="full_text")
        with self._database.read() as connection:
            stored = protocols.latest(connection)  # the first read fixes the view
            if queries.board(self) is not board or queries.board(self, stage="full_text") is not later:
                first, last = Panel(stored), Panel(stored, "full_text")
                board = _board(first, verdicts.stream(connection, first))
                later = _board(last, verdicts.at_full_text(connection, last, board.states.values()))
            yield connection, board, later


def _board(panel: Panel, derived: Iterable[State]) -> Board:
    states = {state.id: state for state in derived}
    return Board(panel, states, frozenset(key for key, state in states.items() if state.people.verdict), object())
