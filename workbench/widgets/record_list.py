"""The dashboard's list of records: searched, filtered, and a page at a time."""

import ipywidgets as w

from workbench.analysis import queues
from workbench.analysis.verdicts import VERDICTS, Board
from workbench.components import markup, record_table
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import compact, html, offer, reveal, row
from workbench.wording import plural

_PAGE = 25
_DECIDERS = {"Anyone": "", "A person": "human", "The panel": "panel"}


class RecordList(w.VBox):  # type: ignore[misc]
    def __init__(self, owner: ProjectWidget) -> None:
        self._project, self._table, self._step = owner.project, html(), "adjudicate"
        hint = "Words, a DOI, or #12 for record 12"
        self._query = compact(w.Text, "Search", "26em", placeholder=hint, continuous_update=False)
        verdicts = [("Any", ""), *((verdict, verdict) for verdict in VERDICTS)]
        self._verdict = compact(w.Dropdown, "Verdict", "13em", options=verdicts)
        self._decider = compact(w.Dropdown, "Decided by", "15em", options=list(_DECIDERS.items()))
        self._page = compact(w.BoundedIntText, "Page", "13em", min=1, max=1)
        self._record = compact(w.Dropdown, "Record", "11em")
        desk = owner.button("Open it at the desk", lambda: owner.go(self._step, self._record.value))
        self._opening = row(self._record, desk).add_class("rw-hosted")
        filters = (self._query, self._verdict, self._decider, self._page)
        super().__init__([row(*filters), self._table, self._opening])
        owner.follow(*filters)

    def draw(self, board: Board) -> None:
        query, verdict, decider = self._query.value.strip(), self._verdict.value, self._decider.value
        states = [
            state
            for state in queues.ordered(board, "everything", self._project.search(query) if query else None)
            if (not verdict or state.verdict == verdict) and (not decider or state.decided_by == decider)
        ]
        self._page.max = max(1, -(-len(states) // _PAGE))
        self._page.description = f"Page, of {self._page.max:,}"
        shown = states[(self._page.value - 1) * _PAGE :][:_PAGE]
        count = markup.paragraph(f"{plural(len(states), 'record')}." if states else "No record matches.")
        self._table.value = count + (record_table.render(self._project, board, shown) if shown else "")
        self._step = "full_text" if board.panel.before else "adjudicate"
        offer(self._record, {state.id: str(state.id) for state in shown})
        reveal(self._page, self._page.max > 1)
        reveal(self._opening, shown)
