"""The rounds drawn as a flow, with how many records reached each and where they went."""

from collections import Counter
from collections.abc import Sequence

from workbench.analysis import full_text
from workbench.analysis.panel import Seat
from workbench.analysis.verdicts import Board
from workbench.components import markup, summaries
from workbench.protocol import Round
from workbench.reporting import phrases

_RULES = {
    "unanimous": "All must agree",
    "majority": "The majority decides",
    "any_include": "One vote to include is enough",
    "mean": "The mean score decides",
}
_END = ""  # no round has this name


def count(board: Board) -> Counter[tuple[str, str]]:
    """By round and fate. A verdict belongs to the last round that voted, even if the record then went on."""
    counts: Counter[tuple[str, str]] = Counter()
    for state in board.states.values():
        votes = state.panel.votes
        reached = list(dict.fromkeys(vote.seat.round.name for vote in votes))
        waiting = {vote.seat.round.name for vote in votes if vote.state == "pending"}
        settled = state.panel.verdict in ("include", "exclude")
        fate = state.panel.verdict if settled else "waiting" if waiting and not state.panel.failed else "left"
        for name in reached:
            counts[name, "reached"] += 1
            counts[name, "went on"] += name != reached[-1]
            counts[name, "waiting"] += name in waiting
        if reached and fate != "waiting":
            voted = [
                vote.seat.round.name for vote in votes if vote.verdict or (vote.failure and vote.seat.reviewer.votes)
            ]
            last = (voted or reached)[-1]
            counts[last, fate] += 1
            counts[last, "went on anyway"] += last != reached[-1]
        counts[_END, "decided" if fate == "left" and state.people.verdict else fate] += 1
    return counts


def _figures(figures: dict[str, int]) -> str:
    return "".join(f"<div><b>{number:,}</b> {label}</div>" for label, number in figures.items())


def _round(board: Board, round_: Round, seats: Sequence[Seat], counts: Counter[tuple[str, str]]) -> str:
    voters = sum(seat.reviewer.votes for seat in seats)
    who = "".join(
        f"<div><b>{markup.text(seat.reviewer.name)}</b>"
        + markup.paragraph(markup.shorten(summaries.describe(seat.reviewer, address=False), 140), "rw-quiet")
        + "</div>"
        for seat in seats
    )
    lines = [f"Takes {phrases.takes(round_)}", f"Sees {phrases.sees(round_)}"]
    if not voters:
        lines.append("Nobody here votes")
    elif board.panel.before:
        lines.append("Advises only")
    elif board.panel.protocol.priority_cutoff is not None:
        lines.append("A cut-off on the priority decides")
    elif voters > 1:
        lines.append(_RULES[round_.rule or board.panel.protocol.rule])
    included, excluded, left, went_on, waiting = (
        counts[round_.name, fate] for fate in ("include", "exclude", "left", "went on", "waiting")
    )
    both = counts[round_.name, "went on anyway"]
    settled, unsettled = f"settled here ({included:,} included, {excluded:,} excluded)", "left for a person"
    if board.panel.before:
        settled, unsettled = f"with advice ({included:,} to include, {excluded:,} to exclude)", "with no clear advice"
    fates = {
        settled: included + excluded,
        unsettled: left if summaries.voting(board) else 0,
        "went on to a later round" + (f" ({both:,} of them counted above)" if both else ""): went_on,
        "waiting for an answer": waiting,
    }
    figures = {"reached it": counts[round_.name, "reached"]} | {label: n for label, n in fates.items() if n}
    return (
        f'<li><p class="rw-step">Round {markup.text(round_.name)}</p>{who}'
        f"<hr>{''.join(markup.paragraph(line, 'rw-quiet') for line in lines)}<hr>{_figures(figures)}</li>"
    )


def render(board: Board) -> str:
    if not board.panel.rounds:
        return markup.notice("No reviewers are set up yet, so there are no rounds to show.")
    counts = count(board)
    figures = {
        "left for a person to decide": counts[_END, "left"],
        "more that a person has looked at": counts[_END, "decided"],
        "included by the panel": counts[_END, "include"],
        "excluded by the panel": counts[_END, "exclude"],
        "still with the reviewers": counts[_END, "waiting"],
    }
    if board.panel.before:
        fates = Counter(map(full_text.fate, board.states.values()))
        figures = {"left for people to decide": fates["pending"] + fates["unsure"]}
        figures |= {"included by people": fates["include"], "excluded by people": fates["exclude"]}
        figures |= {label.lower(): fates[name] for name, label in full_text.STATES.items()}
    shown = {label: number for place, (label, number) in enumerate(figures.items()) if number or not place}
    note = "" if summaries.voting(board) else markup.paragraph("No reviewer votes: verdicts are yours.", "rw-quiet")
    steps = "".join(_round(board, round_, seats, counts) for round_, seats in board.panel.rounds)
    end = f'<li class="rw-end"><p class="rw-step">In the end</p>{_figures(shown)}{note}</li>'
    return f'<ol class="rw-flow" aria-label="The rounds in order, with numbers of records">{steps}{end}</ol>'
