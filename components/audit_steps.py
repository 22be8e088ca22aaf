"""Stopping and audits: what is said, and which step comes next, for the app and the notebook."""

from typing import Literal

from workbench.analysis.audits import Audit
from workbench.analysis.recall import RoundRecall
from workbench.analysis.stopping import ASSUMPTION
from workbench.components import layout, markup
from workbench.project import Project

BLIND = "Blind mode is on. Show the whole team's counts to me anyway"
CAUTION = f"{ASSUMPTION} It is cautious: on a review of a thousand records it often asks for most of them."
GOAL_IS_KEPT = "An audit keeps the goal that its search round's first audit was started with."
WHAT_IT_IS = "In an audit you screen a random sample of the unread records, blind. Every audit started is reported."
DRAWS = "Each extension or new draw uses one. More draws need larger samples. This cannot be changed later."
ANEW = "Or change your approach, and draw anew"


def next_step(current: RoundRecall) -> Literal["start", "screen", "report", "extend", "none"]:
    latest = current.audits[-1] if current.audits else None
    if not latest or latest.void:
        return "start"
    if not latest.finished:
        return "screen"
    if (latest.bound or 0) >= latest.stored.target or latest.sampled == latest.pool:
        return "report"
    return "extend" if current.plan.draws_left else "none"


def result(project: Project, audit: Audit) -> str:
    shown = audit.bound is not None and audit.bound >= audit.stored.target
    said = markup.notice(audit.statement, "success" if shown else "warning" if audit.finished or audit.void else "info")
    records = project.records(record_id for record_id, _ in audit.rescued)
    rows = [(str(record.id), record.title, why) for record, (_, why) in zip(records, audit.rescued, strict=True)]
    return said + (layout.scrolling(markup.table(("Record", "Rescued study", "What lost it"), rows)) if rows else "")
