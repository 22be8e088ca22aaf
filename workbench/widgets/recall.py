"""When to stop reading, and what may have been missed."""

import ipywidgets as w

from workbench.analysis.queues import AUDIT, LIKELY
from workbench.analysis.recall import DEFAULT_DRAWS, SCOPE, RoundRecall
from workbench.components import audit_steps, charts, markup
from workbench.components.layout import heading
from workbench.project import Project, queries
from workbench.widgets.base import ProjectWidget
from workbench.widgets.figures import Chart
from workbench.widgets.guidance import Pointer
from workbench.widgets.parts import compact, folded, html, offer, reveal, row, tick_box, words
from workbench.wording import plural


class Recall(ProjectWidget):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._empty, self._read, self._next = Pointer(self), Pointer(self, queue=LIKELY), Pointer(self)
        self._anyway, self._round = tick_box(audit_steps.BLIND), compact(w.Dropdown, "Search round", "14em")
        self._test, self._results, self._plan, self._curve = html(), html(), html(), Chart()
        self._target, self._confidence = (
            compact(w.BoundedFloatText, f"{name}, in %", "14em", min=50, max=99.9) for name in ("Recall", "Confidence")
        )
        self._size = compact(w.BoundedIntText, "Sample size", "14em", min=1)
        self._draws = compact(w.BoundedIntText, "Draws to plan for", "14em", value=DEFAULT_DRAWS, min=1, max=10)
        self._larger = compact(w.BoundedIntText, "Extend the sample to", "18em", min=1)
        self._suggested: dict[object, object] = {}
        self._first = w.VBox([self._draws, words(audit_steps.DRAWS, "rw-quiet")])
        self._drawing_lots = w.VBox([self._size, self._first, self.button("Draw the sample", self._start, True)])
        self._extending = row(self._larger, self.button("Extend the sample", self._extend, primary=True))
        goal = [row(self._target, self._confidence), words(audit_steps.GOAL_IS_KEPT, "rw-quiet")]
        changing = folded("Change the goal", *goal, self.button("Save the goal", self._save_goal))
        audits = [self._results, self._extending, self._plan, self._next, self._drawing_lots, words(SCOPE, "rw-quiet")]
        halves = [[self._test, self._curve, self._read, changing], audits]
        self._both = w.HBox([w.VBox(half, layout={"flex": "1 1 0", "margin": "0 1em 0 0"}) for half in halves])
        self.show(self._empty, self._anyway, self._round, self._both)
        self.follow(self._anyway, self._round, self._draws)

    def _save_goal(self) -> None:
        self.project.set_recall_goal(round(self._target.value / 100, 4), round(self._confidence.value / 100, 4))
        self.say("The goal is saved.")

    def _start(self) -> None:
        if self._drawing_lots.layout.display != "none":  # a double click must not spend a second draw
            self.project.start_audit(self._size.value, draws=self._current.plan.draws, search_round=self._round.value)

    def _extend(self) -> None:
        if self._extending.layout.display != "none":
            self.project.extend_audit(self._larger.value, search_round=self._round.value)

    def _suggest(self, box: w.Widget, value: float, most: float) -> None:
        """What a person typed stays until the suggestion itself changes."""
        box.max = max(box.min, most)
        if self._suggested.get(box) != value:
            self._suggested[box] = box.value = value

    def refresh(self) -> None:
        board, blind = queries.board(self.project), self.project.team.blind
        if not self.outdated(board, blind, self.project.audit_sample()):
            return
        self._empty.point(*(() if board.states else ("data", "Upload records", "There are no records yet.")))
        shown = board.states and (self._anyway.value or not blind)
        rounds = {entry.search_round: entry for entry in self.project.recall(self._draws.value)} if shown else {}
        for part, wanted in (
            (self._anyway, board.states and blind),
            (self._both, shown),
            (self._round, len(rounds) > 1),
        ):
            reveal(part, wanted)
        if shown:
            offer(self._round, {number: str(number) for number in sorted(rounds, reverse=True)})
            self._current = rounds[self._round.value]
            self._audits(self._current)
            self._stopping(self._current)  # last, since a first chart takes seconds

    def _stopping(self, current: RoundRecall) -> None:
        test = current.stopping
        caution = "" if test.met else markup.paragraph(audit_steps.CAUTION, "rw-quiet")
        statement = markup.notice(test.statement, "success" if test.met else "info")
        self._test.value = heading("When to stop") + statement + caution
        self._read.point("" if test.met else "adjudicate", 'Read the queue "Most likely first"')
        reveal(self._curve, test.in_order)
        if test.in_order:
            self._curve.draw(charts.yield_curve(test.in_order))
        self._suggest(self._target, round(test.target * 100, 2), 99.9)
        self._suggest(self._confidence, round(test.confidence * 100, 2), 99.9)

    def _audits(self, current: RoundRecall) -> None:
        step, plan = audit_steps.next_step(current), current.plan
        said = [heading("What was missed"), *(audit_steps.result(self.project, audit) for audit in current.audits)]
        ways = {"screen": ("adjudicate", 'Screen the queue "Audit sample"'), "report": ("report", "Next: the report")}
        unread = ("adjudicate", "Read the panel's includes") if plan.unread_includes else ("", "")
        self._next.point(*ways.get(step, unread))
        self._next.queue = AUDIT if step == "screen" else "included"
        if step == "extend":
            latest = current.audits[-1]
            said.append(markup.paragraph(f"You have {plural(plan.draws_left, 'planned draw')} left."))
            self._suggest(self._larger, max(latest.sampled + 1, latest.needed), latest.pool)
        self._results.value = "".join(said)
        opening = {"start": audit_steps.WHAT_IT_IS, "extend": f"{audit_steps.ANEW}."}
        if step in opening:
            self._plan.value = markup.paragraph(opening[step]) + markup.notice(plan.obstacle or plan.statement)
            self._suggest(self._size, max(1, plan.size), plan.pool)
        else:
            self._plan.value = markup.paragraph(plan.obstacle) if step == "none" else ""
        self._drawing_lots.children[-1].button_style = "" if step == "extend" else "primary"
        reveal(self._extending, step == "extend")
        reveal(self._drawing_lots, step in opening and not plan.obstacle)
        reveal(self._first, not current.audits)
