"""How the full-text stage stands, and what its reviewers advised, as HTML for the app and the notebook."""

import json
from collections import Counter

from workbench.analysis import full_text
from workbench.analysis.panel import Seat
from workbench.analysis.verdicts import Board
from workbench.components import markup
from workbench.project import Project, queries
from workbench.reviewing import advice
from workbench.wording import money, plural

STAGES = {"Title and abstract": "abstract", "Full text": "full_text"}
ADVICE_ONLY = "At full text the reviewers only advise. Every verdict is a person's."
_STATUSES = [status.replace("_", " ").capitalize() for status in advice.STATUSES]


def offered(project: Project) -> bool:
    board = queries.board(project, stage="full_text")
    return bool(board.panel.seats or board.decided) or full_text.begun(board)


def advisers(board: Board) -> list[Seat]:
    return [seat for seat in board.panel.seats if seat.reviewer.kind == "evidence"]


def withheld(project: Project, reader: str) -> str:
    if not (count := len(queries.withheld_from(project, reader))):
        return ""
    return markup.notice(
        f"Full texts are decided blind. Other people's decisions on {plural(count, 'report')} are left out here, "
        "until you have decided too or enough people have."
    )


def totals(project: Project, board: Board) -> str:
    needed, spent = queries.full_text_people(project), project.spending()
    found = full_text.summary(board.states.values(), needed)
    figures = {"Reports sought": found["sought"], "To retrieve": found["to_retrieve"]}
    figures |= {verdict.capitalize(): count for verdict, count in found["verdicts"].items()}
    rare = {full_text.STATES[name]: count for name, count in found["states"].items()}
    rare |= {"In conflict": found["conflicts"], f"Decided by fewer than {needed}": found["short_of_people"]}
    figures |= {label: count for label, count in rare.items() if count}
    cost = money(sum(entry.cost_usd for entry in spent), sum(entry.unpriced_calls for entry in spent))
    return markup.facts(figures | {"Cost, both stages": cost})


def _table(title: str, header: list[str], rows: list[list[object]]) -> str:
    return f"<p><b>{markup.text(title)}</b></p>{markup.table(header, rows)}<br>"


def _adviser(board: Board, seat: Seat) -> str:
    votes = [vote for state in board.states.values() for vote in state.panel.votes if vote.seat is seat]
    given = [advice.of(json.loads(vote.review.outputs or ""), seat.gates) for vote in votes if vote.review]
    name, states = board.panel.label(seat), Counter(vote.state for vote in votes)
    left = f"Failed: {states['failed']:,}. Not read yet: {states['pending']:,}."
    if not given:
        return markup.notice(f"{name} has answered on no report yet. {left} Attach the full texts, then run it.")
    asked = {key: question.text for key, question in seat.reviewer.questions.items()}
    if seat.reviewer.reads_criteria:
        asked = {entry.key: f"{entry.label}: {entry.text}" for entry in full_text.criteria_of(board)}
    counts = {"Overall": Counter(each.overall.status for each in given)}
    for key, label in asked.items():
        counts[label] = Counter(each.findings[key].status for each in given if key in each.findings)
    rows: list[list[object]] = [[label, *(own[status] for status in advice.STATUSES)] for label, own in counts.items()]
    parts = [_table(f"What {name} advised, on {plural(len(given), 'report')}", ["Reports", *_STATUSES], rows)]
    if any(key.startswith("exclusion_") for key in asked):
        left = f"For an exclusion criterion, pass means that it does not apply. {left}"
    parts.append(markup.paragraph(left, "rw-quiet"))
    fired = Counter(
        gate for each in given for gate in {entry.gate for entry in (each.overall, *each.findings.values())}
    )
    if rows := [[words, fired[gate]] for gate, words in advice.GATES.items() if fired[gate]]:
        return "".join([*parts, _table("Gates that fired", ["Why an answer needs review", "Reports"], rows)])
    return "".join([*parts, markup.paragraph("No gate fired.")])


def advised(board: Board) -> str:
    return "".join(_adviser(board, seat) for seat in advisers(board)) + markup.paragraph(ADVICE_ONLY, "rw-quiet")


def reasons(board: Board) -> str:
    criteria = full_text.criteria_of(board)
    counts = Counter(
        full_text.primary_reason(state, criteria) or full_text.NO_REASON
        for state in board.states.values()
        if state.verdict == "exclude" and full_text.sought(state)
    )
    if not counts:
        return markup.notice("No report has been excluded at full text.")
    return markup.table(("Primary reason for exclusion", "Reports"), counts.most_common())
