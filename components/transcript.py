"""All that was sent to each reviewer about one record, and what came back."""

from collections.abc import Sequence

from workbench.components import markup, summaries
from workbench.protocol import Gates
from workbench.running.transcripts import Turn
from workbench.wording import money


def _turn(turn: Turn, gates: Gates | None) -> str:
    cost = money(turn.cost_usd, turn.unpriced_calls)
    parts = [f"<p><b>Round {markup.text(turn.round)}: {markup.text(turn.reviewer)}</b> · {markup.text(cost)}</p>"]
    if turn.error:
        parts.append(markup.notice(turn.error, "warning"))
    if turn.messages:
        parts.append(markup.details("What it was sent", summaries.conversation(turn.messages)))
    if turn.replies:
        replies = "".join(markup.paragraph(reply, "rw-code") for reply in turn.replies)
        label = "Its exact reply" if len(turn.replies) == 1 else f"Its {len(turn.replies)} exact replies"
        parts.append(markup.details(label, replies))
    if turn.answer is not None:
        parts.append(summaries.answer(turn.answer, gates))
    elif not turn.error:
        parts.append(markup.paragraph("No answer yet.", "rw-quiet"))
    return f'<section class="rw-turn">{"".join(parts)}</section>'


def render(turns: Sequence[Turn], gates: Gates | None = None) -> str:
    if not turns:
        return markup.notice("No model has been asked about this record.")
    total = money(sum(turn.cost_usd for turn in turns), sum(turn.unpriced_calls for turn in turns))
    return "".join(_turn(turn, gates) for turn in turns) + markup.paragraph(f"Cost of this record: {total}")
