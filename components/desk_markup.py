"""The desk as HTML. desk.js turns each data-action into an event, and each data-key into a shortcut."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.analysis.dossier import Dossier
from workbench.analysis.queues import LIKELY
from workbench.components import full_text_card, markup, record_card
from workbench.storage import annotations
from workbench.wording import plural

if TYPE_CHECKING:
    from workbench.components.desk import Sitting

SCRIPT = Path(__file__).with_name("desk.js").read_text(encoding="utf-8")
_KEYS = {"include": "i", "exclude": "e", "unsure": "u"}


def _button(label: str, action: str, value: str = "", key: str = "", style: str = "") -> str:
    shortcut = f' data-key="{key}" aria-keyshortcuts="{key}"' if key else ""
    hint = f" <kbd>{key.upper()}</kbd>" if key else ""
    return f'<button class="{style}" data-action="{action}" data-value="{value}"{shortcut}>{label}{hint}</button>'


def render(sitting: "Sitting", counts: Mapping[str, int], why: str, dossier: Dossier | None) -> str:
    left, offered = counts[sitting.queue], sitting.queues.offered
    choices = {
        name: f"{offered[name].label} ({n:,})"
        for name, n in counts.items()
        if n or name in (sitting.queue, "everything")
    }
    options = "".join(
        f'<option value="{name}"{" selected" if name == sitting.queue else ""}>{markup.text(label)}</option>'
        for name, label in choices.items()
    )
    bulk = "".join(f'<option value="{verdict}">{verdict.capitalize()} all</option>' for verdict in _KEYS)
    top = (
        _select("queue", "Queue", options)
        + f'<input data-action="search" name="search" aria-label="Search" placeholder="Search" '
        f'value="{markup.text(sitting.query)}">'
        + (
            _select("bulk", "Bulk decision", '<option value="">Decide all…</option>' + bulk)
            if left and sitting.takes_bulk
            else ""
        )
        + f'<span class="rw-grow"><b>{left:,} left.</b> {markup.text(why) if dossier else ""}</span>'
    )
    moves = _button("Back", "back", key="b") + _button("Undo", "undo", key="z")
    if sitting.bulk:
        count = plural(len(sitting.bulk.ids), "record")
        question = f"Mark {count} as {sitting.bulk.verdict} without reading them? They are reported as a bulk decision."
        actions = _button(f"Yes, {sitting.bulk.verdict} {count}", "confirm") + _button("Cancel", "cancel") + _note()
        body = markup.notice(question, "warning")
    elif dossier:
        tags = ", ".join(annotations.tags(entry for entry in dossier.annotations if entry.person == sitting.by))
        actions = "".join(
            _button(f"{markup.SIGNS[verdict]} {verdict.capitalize()}", "decide", verdict, key, f"rw-{verdict}")
            for verdict, key in _KEYS.items()
        )
        if sitting.reader:
            actions += '<input class="rw-grow" name="reason" data-submit="exclude" data-key="o" '
            actions += 'aria-label="Other reason to exclude" placeholder="Other reason to exclude (O)">'
        actions += _button("Skip", "skip", key="s") + moves + _note()
        actions += '<input class="rw-grow" name="tags" data-action="save" data-key="t" aria-label="Tags" '
        actions += f'placeholder="Tags (T)" value="{markup.text(tags)}">'
        if sitting.reader:
            body = full_text_card.render(dossier, sitting.reader, sitting.queues.team.keywords)
        else:
            body = record_card.render(dossier, sitting.queues.team.keywords, reason_keys=True)
    else:
        actions, body = moves, _emptied(sitting, counts)
    hint = "A number key excludes the record for that criterion." if dossier else ""
    status = f'<p class="rw-quiet" role="status">{markup.text(sitting.message or hint)}&nbsp;</p>'
    if sitting.error:
        status = markup.notice(sitting.error, "error")
    if sitting.queue == LIKELY:
        top += _yield(sitting.queues.read_in_order())
    return f'<div class="rw-bar">{top}</div><div class="rw-bar">{actions}</div>{status}{body}'


def _emptied(sitting: "Sitting", counts: Mapping[str, int]) -> str:
    """What to do when a queue is finished."""
    done = "Nothing is left for you in this queue."
    if following := next((name for name in (*sitting.queues.starting_order, "conflicts") if counts.get(name)), None):
        label = f"Next: {markup.text(sitting.queues.offered[following].label)} ({counts[following]:,})"
        return markup.notice(done, "success") + f'<br><div class="rw-bar">{_button(label, "queue", following)}</div>'
    if sitting.queues.board.states:
        more = f"Choose another queue above, or go on to {'Report' if sitting.reader else 'Full text'}."
    else:
        more = "Include records on their titles and abstracts first." if sitting.reader else "Import records first."
    return markup.notice(f"{done} {more}", "success")


def _yield(kept: Sequence[bool]) -> str:
    """Includes found against records read, in words and as a small curve."""
    dry = next((number for number, hit in enumerate(reversed(kept)) if hit), len(kept))
    found = sum(kept)
    places = [number for number, hit in enumerate(kept, 1) if hit]
    steps = "".join(f"H{90 * place / len(kept):.1f}V{21 - 20 * n / found:.1f}" for n, place in enumerate(places, 1))
    curve = f'<path d="M0 21{steps}H90" fill="none" stroke="currentColor" stroke-width="1.5"/>' if kept else ""
    words = f"{found:,} found in {len(kept):,} read" + (f"; none in the last {dry:,}" if dry else "")
    return f'<span>{words}</span><svg width="90" height="22" aria-hidden="true">{curve}</svg>'


def _select(action: str, label: str, options: str) -> str:
    return f'<select data-action="{action}" aria-label="{label}">{options}</select>'


def _note() -> str:
    return '<input class="rw-grow" name="note" data-key="n" aria-label="Note" placeholder="Note (N)">'
