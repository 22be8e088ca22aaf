"""The methods text's paragraphs on the full-text stage."""

from collections import Counter
from collections.abc import Iterator

from workbench.analysis import full_text
from workbench.analysis.panel import Seat, Vote
from workbench.protocol import Gates, Reviewer
from workbench.reporting import phrases
from workbench.reporting.facts import Facts
from workbench.reporting.phrases import series
from workbench.reporting.sentences import blank, dates, described, extracted, options, persons, studies, times
from workbench.reviewing.advice import GATES
from workbench.wording import plural

_AT_LIMIT = {
    "unsure": "its answer needed review",
    "message": "it gave a set message, and its answer needed review",
    "answer": "it was made to answer",
    "tool": "it was made to call one more tool",
}


def people(facts: Facts) -> Iterator[str]:
    if not facts.flow.full_text_begun:
        return
    total = facts.flow.total
    fates = total.full_text
    waiting = f", and {fates['pending']:,} had yet to be assessed" if fates["pending"] else ""
    yield f"We sought {plural(total.sought, 'report')}; {fates['not_retrieved']:,} could not be retrieved{waiting}."
    yield blank("say how the reports were sought, and whether their authors were contacted")
    yield from _criteria(facts)
    yield from _readers(facts)
    if fates["exclude"]:
        yield (
            f"We excluded {plural(fates['exclude'], 'report')}. The primary reason was the adjudicator's, or else the "
            "earliest criterion in the protocol's order that anyone gave, or else the first reason in free text."
        )
    if missing := total.full_text_reasons[full_text.NO_REASON]:
        yield f"No reason was recorded for {missing:,} of them."
    left = {
        "awaiting_classification": "awaiting classification",
        "ongoing": "marked as ongoing",
        "unsure": "unsettled",
    }
    if parts := [f"{plural(fates[fate], 'report')} {what}" for fate, what in left.items() if fates[fate]]:
        yield f"That left {series(parts)}."
    grouped = "People grouped the reports of one study" if facts.grouped else "No reports were grouped as one study"
    yield f"{grouped}, and we included {studies(total.studies)} in {plural(fates['include'], 'report')}."


def _criteria(facts: Facts) -> Iterator[str]:
    protocol = facts.full_text.panel.protocol
    if protocol.criteria_for("full_text") != protocol.criteria:
        yield "Full texts had criteria of their own, which are in the appendix."
    elif protocol.criteria.numbered():
        yield "Full texts had the same criteria as titles and abstracts."
    if changed := [day for day, _ in facts.full_text_criteria[1:]]:
        yield f"These were changed {times(len(changed))} after assessment began ({series(dict.fromkeys(changed))})."
        yield blank("say why the full-text criteria were changed")


def _readers(facts: Facts) -> Iterator[str]:
    decided = [state.people for state in facts.full_text.states.values() if full_text.sought(state)]
    readings = [read for entry in decided if (read := entry.readings)]
    if unread := sum(bool(entry.standing) and not entry.readings for entry in decided):
        yield f"The decisions on {plural(unread, 'report')} were made in bulk or imported."
    if not readings:
        yield "No person assessed a full text in this project."
        return
    made = [decision for read in readings for decision in read]
    when, team = [entry.created_at for entry in made], facts.team.at("full_text")
    readers = Counter(len({entry.person for entry in read}) for read in readings)
    split = series(f"{count:,} by {persons(number)}" for number, count in sorted(readers.items()))
    yield (
        f"{persons(len({entry.person for entry in made})).capitalize()} decided on {plural(len(readings), 'report')} "
        f"{dates(min(when), max(when))} ({split}; the project asked for {persons(team.people_per_record)} per report)."
    )
    if max(readers) > 1:
        yield (
            f"Blinding to other people's full-text decisions was {'on' if team.blind else 'off'} when this report was "
            "written; its state at each decision was not recorded."
        )
        yield blank("say whether full texts were assessed independently throughout")
    else:
        yield "No full text was assessed in duplicate."
    if rulings := sum(any(entry.origin == "adjudication" for entry in read) for read in readings):
        yield f"Adjudication ruled on {plural(rulings, 'report')}."
    if (saw := sum(bool(entry.saw_models) for entry in made)) or facts.full_text.panel.seats:
        yield f"Model output was visible for {saw:,} of the {plural(len(made), 'full-text decision')}."


def advice(facts: Facts) -> Iterator[str]:
    panel = facts.full_text.panel
    votes = [vote for state in facts.full_text.states.values() for vote in state.panel.votes if vote.review]
    answered = Counter(vote.seat for vote in votes if vote.gate != "no_documents")
    if not answered:
        if panel.seats:
            yield "No automated reviewer read a full text under the final settings."
        return
    for round_, seats in panel.rounds:
        reviewers = series(described(facts, panel, seat, answered[seat]) for seat in seats)
        yield f"At full text, automated review was set for {phrases.takes(round_)}, by {reviewers}."
        yield f"Each model worked on one record's documents at a time, and saw {phrases.sees(round_)}."
    yield "At this stage automation only advised: it included and excluded no report."
    yield from dict.fromkeys(sentence for seat in panel.seats for sentence in options(seat.reviewer))
    agents = [seat for seat in answered if seat.reviewer.kind == "evidence"]
    for seat in agents:
        yield from _steps(facts, seat)
    if agents:
        yield from _gates(panel.protocol.gates, [seat.reviewer for seat in agents])
        yield from _fired([vote for vote in votes if vote.seat in agents])
    yield from extracted(facts, panel)
    yield "The full prompts of this stage are in the appendix."


def _steps(facts: Facts, seat: Seat) -> Iterator[str]:
    name, agent = seat.reviewer.name, seat.reviewer.agent
    yield (
        f"The agent {name} could take up to {plural(agent.max_steps, 'step')} with tools; at that limit "
        f"{_AT_LIMIT[agent.at_limit]}."
    )
    if agent.gatherers:
        yield (
            f"For 2 to {agent.max_claims} claims, one gatherer each (up to {plural(agent.gatherer_steps, 'step')}) "
            f"and a judge (up to {plural(agent.judge_steps, 'step')}) took its place."
        )
    if others := facts.full_text.panel.protocol.stand_ins(seat.reviewer):
        yield f"Other models did these steps: {series(f'{step} by {each.model}' for step, each in others.items())}."


def _gates(gates: Gates, reviewers: list[Reviewer]) -> Iterator[str]:
    verifying = list(dict.fromkeys(each.name for each in reviewers if each.agent.verify))
    whose = f" (for {series(verifying)} only)" if verifying and not all(each.agent.verify for each in reviewers) else ""
    checks = {
        "was reached without reading a document": gates.unread,
        f"rested on a quote not found in the documents (similarity below {gates.quote_threshold:g})": (
            gates.unverified_quote
        ),
        "lacked a quote that it needed": gates.no_evidence,
        f"had a confidence below {gates.confidence_threshold:g}": gates.low_confidence,
        f"was not supported by a second, critical pass{whose}": gates.unsupported and bool(verifying),
    }
    if on := [check for check, active in checks.items() if active]:
        yield f"Gates marked an answer as needing review if it {series(on, 'or')}."
    if off := [check for check, active in checks.items() if not active]:
        yield f"No gate applied to an answer that {series(off, 'or')}."
    yield f"Quotes that were not found were {'dropped' if gates.drop_unverified else 'kept and marked'}."


def _fired(votes: list[Vote]) -> Iterator[str]:
    fired = Counter(vote.gate for vote in votes if vote.gate)
    if absent := fired.pop("no_documents", 0):
        yield f"There was no document to read for {absent:,} of its {plural(len(votes), 'review')}."
    if fired:
        causes = "; ".join(f"{GATES[gate].lower()}: {count:,}" for gate, count in fired.most_common())
        yield f"A gate or a limit sent {plural(fired.total(), 'review')} to people ({causes})."
