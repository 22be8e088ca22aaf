"""One report at the full-text desk: its open page, beside each criterion with the advice and its evidence."""

from typing import Any

from workbench.analysis.dossier import Dossier
from workbench.analysis.panel import Vote
from workbench.components import agent_words, markup, record_card
from workbench.components.desk_reader import Reader, quote_id
from workbench.components.full_text_lists import STATES
from workbench.models.exchange import CAUSES
from workbench.reviewing import advice
from workbench.wording import plural

Answer = tuple[int, Vote, dict[str, Any]]


def _warnings(dossier: Dossier) -> str:
    report = dossier.state.report
    assert report
    said = [f"It is marked as {STATES[report.retrieval].lower()}."] if report.retrieval else []
    said += [] if report.sought else ["Its title and abstract are not included, so its full text is not sought."]
    for document in report.documents:
        if document.problem:
            said.append(f"{document.name} cannot be read. {document.problem}")
        if document.flagged:
            said.append(f"{document.name} seems to give orders to the reviewer. Judge it by the criteria alone.")
    if not report.documents:
        said.append("No document is attached. Attach one, or decide from a copy that you have read elsewhere.")
    return "".join(markup.notice(message, "warning") for message in said)


def _quote(reader: Reader, name: str, quote: dict[str, Any]) -> str:
    words = markup.text(f"“{markup.shorten(quote.get('source') or quote.get('quote') or '', 300)}”")
    where = markup.text(agent_words.place(quote))
    if name in reader.passages:
        chosen = f'aria-pressed="{str(name == reader.quote).lower()}"'
        action = f'data-action="quote" data-value="{markup.text(name)}" title="Show it on its page"'
        return f'<button class="rw-quote" {action} {chosen}>{words} <u>{where}</u></button>'
    if quote["verified"]:
        return f'<p class="rw-quiet">{words} {where}</p>'
    claimed = markup.text(f"“{markup.shorten(quote['quote'], 300)}”")
    return f'<p class="rw-quiet"><span class="rw-badge rw-unsure">? quote not found</span> {claimed}</p>'


def _finding(dossier: Dossier, reader: Reader, answer: Answer, key: str, named: bool = False) -> str:
    seat, vote, body = answer
    if not (entry := body.get("answers", {}).get(key)):
        return ""
    gates = dossier.panel.protocol.gates
    finding = advice.of(advice.facts(body), gates).findings[key]
    said = [dossier.panel.label(vote.seat)] if named else []
    said += [] if finding.confidence is None else [f"confidence {finding.confidence:.0%}"]
    parts = [
        f'<p>{agent_words.status(finding.status)} <span class="rw-quiet">{markup.text(", ".join(said))}</span></p>'
    ]
    if finding.gate:
        was = "" if key == advice.SUMMARY else f" It had answered {entry['status'].replace('_', ' ')}."
        parts.append(markup.notice(f"{advice.GATES[finding.gate]}.{was}", "warning"))
    parts.append(markup.paragraph(entry["reasoning"]))
    if (check := entry.get("check")) and not check["supported"]:
        parts.append(markup.paragraph(f"The second pass: {check['reasoning']}", "rw-quiet"))
    quotes = advice.shown_quotes(entry, gates)
    parts += [_quote(reader, quote_id(seat, key, number), quote) for number, quote in enumerate(quotes)]
    if dropped := len(entry["quotes"]) - len(quotes):
        parts.append(markup.paragraph(f"Dropped, as not in the documents: {plural(dropped, 'quote')}.", "rw-quiet"))
    return f'<div class="rw-finding">{"".join(parts)}</div>'


def _checked(reader: Reader, seat: int, key: str) -> str:
    name = quote_id(seat, key)
    return _quote(reader, name, reader.passages[name]) if name in reader.passages else ""


def _criteria(dossier: Dossier, reader: Reader, answers: list[Answer]) -> str:
    judging = [answer for answer in answers if answer[1].seat.reviewer.reads_criteria]
    parts = []
    for number, criterion in enumerate(dossier.panel.protocol.criteria_for("full_text").numbered(), 1):
        rule = "Must not apply" if criterion.excludes else "Must be met"
        label = f'<span class="rw-quiet">{rule}:</span> <b>{markup.text(criterion.text)}</b>'
        parts.append(f'<div class="rw-criterion">{record_card.reason_button(number, criterion, label)}')
        for seat, vote, body in judging:
            if vote.seat.reviewer.kind == "evidence":
                parts.append(_finding(dossier, reader, (seat, vote, body), criterion.key, len(judging) > 1))
            elif cell := record_card.cell(dossier, vote, body, criterion):
                who, quoted = markup.text(dossier.panel.label(vote.seat)), _checked(reader, seat, criterion.key)
                parts.append(f'<div class="rw-finding"><p>{who}: {cell}</p>{quoted}</div>')
        parts.append("</div>")
    return "".join(parts)


def _overall(dossier: Dossier, vote: Vote, body: dict[str, Any]) -> str:
    who = f"<b>{markup.text(dossier.panel.label(vote.seat))}</b>"
    if vote.failure:
        said = markup.notice(f"{CAUSES[vote.failure.cause][0]}. {vote.failure.message}", "warning")
        return f"<p>{who} gave no usable answer.</p>{said}"
    if not vote.review:
        return f"<p>{who} has not read it yet.</p>"
    if vote.seat.reviewer.kind != "evidence":
        return f"<p>{who} advises {markup.badge(vote.verdict)}</p>" if vote.verdict else ""
    stopped = body["stopped"] and markup.notice(f"{advice.GATES[body['stopped']]}. {body['message']}", "warning")
    advises = f"advises {agent_words.status(vote.values['status'])}" if vote.verdict else ""
    return f"<p>{who} {advises}</p>{stopped}" if advises or stopped else ""


def _own_work(dossier: Dossier, reader: Reader, answer: Answer) -> str:
    """What a reviewer answered besides the criteria."""
    seat, vote, body = answer
    reviewer = vote.seat.reviewer
    if reviewer.reads_criteria or not vote.review:
        return ""
    if reviewer.kind != "evidence":
        quotes = ((key, _checked(reader, seat, key)) for key in reviewer.fields)
        return record_card.other_answers(dossier._replace(answers=[(vote, body)])) + "".join(
            markup.paragraph(f"Where it found {key}:", "rw-quiet") + quote for key, quote in quotes if quote
        )
    asked = {name: question.text for name, question in reviewer.questions.items()} or {advice.SUMMARY: "Summary"}
    return "".join(
        f'<div class="rw-criterion"><b>{markup.text(text)}</b>{_finding(dossier, reader, answer, key, True)}</div>'
        for key, text in asked.items()
    )


def _steps(dossier: Dossier, answer: Answer) -> str:
    seat, vote, body = answer
    if not (taken := body.get("_steps")):
        return ""
    title = f"What {dossier.panel.label(vote.seat)} did: {plural(len(taken), 'step')}"
    return markup.details(title, agent_words.steps(taken), name=f"steps{seat}")


def render(dossier: Dossier, reader: Reader, keywords: tuple[str, ...]) -> str:
    state = dossier.state
    answers = [(seat, vote, body) for seat, (vote, body) in enumerate(dossier.answers)]
    people = "; ".join(
        f"{each.person}: {each.verdict}" + (f", {each.reason}" if each.reason else "") for each in state.people.standing
    )
    standing = f"Verdict now: {markup.badge(state.verdict)} {markup.text(people and f'({people})')}"
    if dossier.hidden:
        standing = '<span class="rw-quiet">Blind: what other people decided stays hidden until you decide.</span>'
    reasoned = [(vote, body) for vote, body in dossier.answers if vote.review and vote.seat.reviewer.kind != "evidence"]
    side = [
        f"<p>{standing}</p>",
        *(_overall(dossier, vote, body) for vote, body in dossier.answers),
        _criteria(dossier, reader, answers),
        *(_own_work(dossier, reader, answer) for answer in answers),
        record_card.reasoning(dossier._replace(answers=reasoned)),
        *(_steps(dossier, answer) for answer in answers),
        record_card.history(dossier),
    ]
    page = reader.render(keywords)
    abstract = record_card.abstract(dossier._replace(answers=[]), keywords)
    main = record_card.heading(dossier._replace(answers=[]), keywords) + _warnings(dossier)
    main += page + markup.details("Abstract", abstract, name="abstract") if page else abstract
    return (
        f'<div class="rw-card rw-report" data-record="{state.id}"><div>{main}</div>'
        f'<div tabindex="0" data-scroll="advice {state.id}">{"".join(side)}</div></div>'
    )
