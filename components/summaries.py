"""Runs, trials, costs and agreement as HTML, for the app and the notebook."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from workbench.analysis import evidence_use
from workbench.analysis.agreement import Agreement
from workbench.analysis.verdicts import VERDICTS, Board, Tally
from workbench.components import agent_answer, markup
from workbench.models.exchange import CAUSES
from workbench.protocol import Gates, Reviewer
from workbench.reporting import phrases
from workbench.reviewing.evidence import GATES
from workbench.running.estimates import Estimate
from workbench.running.trial import Trial
from workbench.storage.calls import Spending
from workbench.storage.runs import Progress
from workbench.wording import duration, money, plural, span

EMBEDDED_NOTE = (
    "The embedded reviewers are free and run on this computer. They rank records by similarity to your inclusion "
    "criteria and do not reason: they ignore exclusion criteria and cannot read “not”. They vote only on the least "
    "and most similar records, and leave the rest to you."
)
BLIND_NOTE = "Blind mode is on: this covers only the records that you have decided."
_ENDINGS: dict[str, tuple[str, markup.Tone]] = {
    "done": ("The run finished.", "success"),
    "incomplete": ("The run ended with work left. Run again to do the rest: nothing is paid for twice.", "warning"),
    "stopped": ("The run was stopped. Every answer is saved, and you can resume.", "info"),
    "interrupted": ("The run was cut off, perhaps because its program was closed. You can resume.", "warning"),
}


def describe(reviewer: Reviewer, address: bool = True) -> str:
    if reviewer.kind == "column":
        return f"The column {reviewer.column}"
    if reviewer.is_embedded:
        return f"Embedded, by {'meaning' if 'semantic' in reviewer.model else 'wording'}"
    model = reviewer.model or f"The role {reviewer.role}"
    parts = [model + (f" at {reviewer.api_base}" if reviewer.api_base and address else "")]
    parts += ["a decision model"] if reviewer.api == "decision" else []
    parts += [f"to {markup.shorten(phrases.job(reviewer), 160)}"] if reviewer.kind != "screening" else []
    parts += ["as a simulated survey respondent"] if reviewer.survey else []
    parts += ["from the full text"] if reviewer.full_text and reviewer.kind != "evidence" else []
    if reviewer.reads_documents and reviewer.votes:
        return ", ".join(parts) + "; advises, and people decide"
    return ", ".join(parts) + ("" if reviewer.votes else "; does not vote")


def voting(board: Board) -> bool:
    return not board.panel.seats or any(seat.reviewer.votes for seat in board.panel.seats)


def reviewers(panel: Sequence[Reviewer]) -> str:
    note = markup.paragraph(EMBEDDED_NOTE, "rw-quiet") if any(reviewer.is_embedded for reviewer in panel) else ""
    return markup.table(("Reviewer", "What it is"), [(reviewer.name, describe(reviewer)) for reviewer in panel]) + note


def totals(tally: Tally, spent: Sequence[Spending], votes: bool = True) -> str:
    cost = money(sum(entry.cost_usd for entry in spent), sum(entry.unpriced_calls for entry in spent))
    if not votes:
        answers = {"Answers": tally.reviews["done"], "Failed": tally.reviews["failed"]}
        return markup.facts({**answers, "Still to come": tally.reviews["pending"], "Cost": cost})
    figures = {verdict.capitalize(): tally.verdicts[verdict] for verdict in VERDICTS}
    return markup.facts({**figures, "Disagreements": tally.disagreements, "Cost": cost})


def start_label(latest: Progress | None, reviews_left: int) -> str:
    if latest and not reviews_left:
        return "Run again"
    return "Resume" if latest and latest.state != "done" else "Start the run"


def progress(run: Progress) -> str:
    figures: dict[str, object] = {"Reviews done": f"{run.done:,} of {run.total:,}", "Failed": run.failed}
    if run.running:
        figures["Rate"] = f"{run.rate * 60:,.0f} a minute"
        figures["Time left"] = duration(run.seconds_left) if run.seconds_left is not None else "not known yet"
    figures["Cost of this run"] = money(run.cost_usd, run.unpriced_calls)
    state = markup.notice(f"{run.activity or 'Starting'}…") if run.running else markup.notice(*_ENDINGS[run.state])
    if run.state == "incomplete" and run.done == run.total and not run.messages:
        state = markup.notice("The chosen records are done. Check their results, then resume for the rest.", "success")
    return "<br>".join([state, *(markup.notice(message, "warning") for message in run.messages), markup.facts(figures)])


def estimates(entries: Sequence[Estimate]) -> str:
    if not entries:
        return markup.paragraph("What is left needs no call to a paid model.")
    rows = [
        (
            entry.reviewer,
            span(entry.calls),
            span(entry.input_tokens),
            span(entry.output_tokens),
            entry.cost,
            entry.basis,
        )
        for entry in entries
    ]
    table = markup.table(("Reviewer", "Calls", "Tokens to send", "Tokens to receive", "Likely cost", "Based on"), rows)
    if stale := sum(entry.out_of_date for entry in entries):
        message = (
            f"Out of date after an edit to the criteria, a reviewer or a record: {plural(stale, 'review')}. "
            "They are in the estimate. Going back to the earlier protocol costs nothing."
        )
        return markup.notice(message, "warning") + "<br>" + table
    return table


def next_step(counts: Tally, votes: bool) -> tuple[str, str]:
    """The page to go to from the results, and the words of its link."""
    if not votes:
        return "report", "Next: export the answers"
    if counts.verdicts["unsure"]:
        return "adjudicate", "Next: decide the records that need a person"
    return "adjudicate", "Next: check the verdicts at the desk"


def failures(tally: Tally) -> str:
    rows = [
        (name, count, *CAUSES[cause], tally.examples[name, cause])
        for (name, cause), count in tally.failures.most_common()
    ]
    return markup.table(("Reviewer", "Records", "What went wrong", "What to do", "Example"), rows) if rows else ""


def conversation(messages: Iterable[dict[str, Any]]) -> str:
    return "".join(
        markup.paragraph(str(message["role"]).capitalize(), "rw-quiet")
        + markup.paragraph(_content(message["content"]), "rw-code")
        for message in messages
    )


def _content(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "[an image]") for part in content)


def _plainly(key: str, value: Any) -> str:
    return "not met" if (key, value) == ("status", "not_met") else phrases.value(value)


def _lines(said: Mapping[str, Any]) -> str:
    """Names and values, however they are nested."""
    pairs = "".join(
        f"<dt>{markup.text(key.replace('_', ' '))}</dt>"
        f"<dd>{_lines(value) if isinstance(value, dict) else markup.paragraph(_plainly(key, value))}</dd>"
        for key, value in said.items()
        if value not in ("", {}) and (key, value) != ("refused", None)
    )
    return f'<dl class="rw-answer">{pairs}</dl>'


def answer(body: Mapping[str, Any], gates: Gates | None = None) -> str:
    """An answer of any kind with the checks of its quotes, and the steps that led to it."""
    advises = {"answers", "read", "stopped", "message"} <= body.keys()
    said = agent_answer.render(body, gates or Gates()) if advises else _as_given(body)
    if advises and not gates:
        said += markup.paragraph("Checked with the default gates.", "rw-quiet")
    return said + agent_answer.steps(body.get("_steps", ()))


def _as_given(body: Mapping[str, Any]) -> str:
    checks = body.get("checks")
    # A custom answer may have a "checks" of its own.
    ours = isinstance(checks, dict) and all(isinstance(each, dict) and "spans" in each for each in checks.values())
    said = {key: value for key, value in body.items() if not key.startswith("_") and not (ours and key == "checks")}
    if not (ours and checks):
        return _lines(said)
    rows = [(key.replace("_", " "), _closest(check)) for key, check in checks.items()]
    header = ("Field" if "fields" in body else "Criterion", "The record's words closest to the quote")
    return _lines(said) + markup.table(header, rows)


def _closest(check: Mapping[str, Any]) -> str:
    if not check["source"]:
        return "Not found in the record"
    where = agent_answer.place(check.get("document"), check.get("page"))
    return f"{check['source']} ({where})" if where else str(check["source"])


def trial(tried: Trial, gates: Gates | None = None) -> str:
    parts = [markup.notice(tried.error, "error")] if tried.error else []
    if tried.answer is not None:
        parts += ["<b>Answer</b>", answer(tried.answer, gates)]
    elif tried.replies:
        parts += ["<b>What the model sent</b>", markup.paragraph(tried.replies[-1], "rw-code")]
    parts.append(markup.paragraph(f"Cost: {money(tried.cost_usd, tried.unpriced_calls)}"))
    return "".join([*parts, "<b>The exact prompt</b>", conversation(tried.messages)])


def spending(entries: Sequence[Spending]) -> str:
    header = ("Reviewer", "Calls", "Tokens sent", "Of those, cached", "Tokens received", "Of those, reasoning", "Cost")
    rows = [
        (
            *(entry.reviewer, entry.calls, entry.input_tokens, entry.cached_tokens, entry.output_tokens),
            entry.reasoning_tokens,
            money(entry.cost_usd, entry.unpriced_calls)
            + (f"; {entry.unanswered_calls} unanswered, perhaps charged" if entry.unanswered_calls else ""),
        )
        for entry in entries
    ]
    return markup.table(header, rows)


def agreement(pairs: Sequence[Agreement], scored: bool = True) -> str:
    kappas = {"verdict_kappa": "Kappa, verdicts"}
    if scored:
        kappas |= {
            "score_kappa": "Kappa, scores",
            "score_kappa_linear": "Weighted (linear)",
            "score_kappa_quadratic": "Weighted (quadratic)",
        }
    rows = [
        (
            f"{row['first']} and {row['second']}",
            *(row["records"], row["same_verdict"], row["different_verdict"]),
            *(_with_interval(row, name) for name in kappas),
        )
        for row in map(Agreement.summary, pairs)
    ]
    return markup.table(("Pair", "Both answered", "Same verdict", "Different", *kappas.values()), rows) + (
        markup.paragraph(
            "Cohen's kappa, with its 95% interval: 0 is chance agreement and 1 is perfect. "
            "Agreeing is not being right: two reviewers can miss the same study.",
            "rw-quiet",
        )
    )


def evidence(board: Board) -> str:
    use = evidence_use.measure(board)
    if not use.answers:
        return markup.notice("No screening answer has quotes. LLMs are asked for them, unless you switch that off.")
    gated = [
        (
            board.panel.label(seat),
            count,
            *(f"{use.gated[seat, gate]:,} ({use.gated[seat, gate] / count:.0%})" for gate in GATES),
        )
        for seat, count in use.answers.items()
    ]
    criteria = sorted(board.panel.protocol.criteria.numbered(), key=lambda entry: -use.excludes[entry.key])
    rows = [(f"{entry.label}: {entry.text}", use.excludes[entry.key], use.splits[entry.key]) for entry in criteria]
    return (
        "<p><b>Verdicts that a gate set to unsure</b></p>"
        + markup.table(("Reviewer", "Answers", *GATES.values()), gated)
        + "<br><p><b>Criteria that exclude most, and that split the reviewers</b></p>"
        + markup.table(
            ("Criterion", "Records that the panel excluded on it", "Records where reviewers differ on it"), rows
        )
        + markup.paragraph("A criterion that often splits the reviewers may need clearer wording.", "rw-quiet")
    )


def _with_interval(row: dict[str, Any], name: str) -> str:
    if row[name] is None:
        return "cannot be computed: the answers do not vary"
    return phrases.kappa(row[name], row[f"{name}_low"], row[f"{name}_high"])
