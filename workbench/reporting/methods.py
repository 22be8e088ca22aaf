"""The methods text. It says what the project recorded, and leaves a blank for what only the authors know."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

from workbench.analysis import extraction, recall
from workbench.analysis.panel import Seat
from workbench.analysis.stopping import LIKELY
from workbench.protocol import Reviewer
from workbench.protocol.reviewer import SEMANTIC
from workbench.records import SHOWN_FIELDS
from workbench.reporting import phrases
from workbench.reporting.facts import Facts
from workbench.reporting.phrases import series
from workbench.wording import plural


class Blank(str):
    """A gap for the authors to fill."""

    __slots__ = ()


def _blank(what: str) -> Blank:
    return Blank(f"[Authors: {what}.]")


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def dates(first: str, last: str) -> str:
    return f"on {first[:10]}" if first[:10] == last[:10] else f"from {first[:10]} to {last[:10]}"


def paragraphs(facts: Facts) -> list[list[str]]:
    """Each paragraph's sentences."""
    return [list(part(facts)) for part in (_records, _automation, _people, _validation, _limits)]


def _records(facts: Facts) -> Iterator[str]:
    total = facts.flow.total
    yield f"Titles and abstracts were managed in {facts.software}."
    yield (
        f"We imported {plural(total.identified, 'record')} from {plural(len(total.sources), 'source')} and removed "
        f"{plural(total.duplicates, 'duplicate')}, leaving {total.fates.total():,}."
    )
    days = [entry.search.date for entry in facts.imports if entry.search.kind != "other"]
    if days and all(days):
        yield f"The searches were run {dates(min(days), max(days))}."
    elif days:
        yield _blank("give the date of each search")
    if updates := len({entry.search.round for entry in facts.imports}) - bool(facts.imports):
        yield f"The search was updated {_times(updates)}."
    if not facts.criteria:
        yield _blank("give the eligibility criteria, which the project does not hold")
    elif changed := [day for day, _ in facts.criteria[1:]]:
        yield (
            f"The criteria were changed {_times(len(changed))} after screening began "
            f"({series(dict.fromkeys(changed))}); decisions made under earlier criteria that still stand: "
            f"{facts.older_decisions:,}."
        )
        yield _blank("say why the criteria were changed")
    else:
        yield "No change to the criteria was recorded after screening began."
    yield _blank("say where the protocol was registered, and whether it planned this way of screening")


def _reviewer(facts: Facts, seat: Seat, answered: int) -> str:
    reviewer, name = seat.reviewer, facts.board.panel.label(seat)
    if not answered:
        return f"{name} (no answers under the final settings)"
    use = facts.versions[seat.version_id].use
    if reviewer.kind == "column":
        what = f'scores read from the imported column "{reviewer.column}"'
    elif reviewer.is_embedded:
        likeness = "sentence embeddings" if reviewer.model == SEMANTIC else "keywords"
        what = f"{reviewer.model}, which ranks records by likeness to the inclusion criteria using {likeness}"
    else:
        served = f"named by the provider as {series(use.served_models)}" if use.served_models else ""
        settings = ", ".join(f"{key} = {json.dumps(value)}" for key, value in reviewer.model_args.items())
        if reviewer.thinking:
            settings = ", ".join(filter(None, (settings, f"thinking = {reviewer.thinking}")))
        named = f"{reviewer.model}, {served or 'for which the provider gave no name'}"
        what = f"the language model {named}; {settings or 'default settings'}"
        if reviewer.api == "decision":
            what = f"the decision model {named}; it gives probabilities and writes no text"
    return f"{name} ({what}; {plural(answered, 'record')}, {dates(use.first, use.last)})"


def _options(reviewer: Reviewer) -> Iterator[str]:
    name = reviewer.name
    if reviewer.kind not in ("screening", "column"):
        yield f"We asked {name} to {phrases.job(reviewer)}{'' if reviewer.votes else '; it did not vote'}."
    if reviewer.vote:
        yield phrases.vote(reviewer)
    if reviewer.is_llm and set(reviewer.shown_columns) != set(SHOWN_FIELDS):
        yield f"Of each record, {name} was shown {series(reviewer.shown_columns or ['no column'])}."
    if reviewer.image_column:
        yield f"Images were shown to {name} too."
    if reviewer.context or reviewer.context_column or reviewer.context_function:
        yield f"Extra context was given to {name}."
    if examples := reviewer.examples:
        own = sum(bool(example.source) for example in examples)
        source = f", {own} of them from this review's records, which its evaluation leaves out" if own else ""
        yield f"The prompt of {name} held {plural(len(examples), 'example')}{source}."
    if survey := reviewer.survey:
        among = [f"ideology {survey.ideology}"] * bool(survey.ideology) + [survey.filter] * bool(survey.filter)
        yield (
            f"The persona of {name} was drawn by weight from the survey {PureWindowsPath(survey.file).name}"
            f"{f' (among rows with {series(among)})' if among else ''}; "
            "its answers are a simulated viewpoint, and no respondent's own."
        )
    elif reviewer.persona:
        yield f"We gave {name} a persona, which is a simulated viewpoint and no person's own."


def _rule(facts: Facts, answering: Iterable[Seat]) -> Iterator[str]:
    panel = facts.board.panel
    protocol = panel.protocol
    voters = [seat for seat in panel.seats if seat.reviewer.votes]
    if not voters:
        yield "No automated reviewer voted on eligibility."
        return
    if protocol.priority_cutoff is None:
        rules = {seat.round.name: phrases.rule(protocol, seat.round) for seat in voters}
        scores = "Scores of 1 or 2 meant exclude, 3 unsure, and 4 or 5 include; the"
        lead = scores if any(not seat.reviewer.vote for seat in voters) else "The"
        if len(set(rules.values())) == 1:
            yield f"{lead} last round that voted decided, and {rules.popitem()[1]}."
        else:
            yield f"{lead} last round that voted decided."
            yield from (f"In round {name}, {rule}." for name, rule in rules.items())
        if any(seat.reviewer.vote and (seat.round.rule or protocol.rule) == "mean" for seat in voters):
            yield (
                "In a mean, a vote taken from another output counted as 5 (include), 3 (unsure) or 1 (exclude), "
                "unless the reviewer gave a screening score that meant the same."
            )
    else:
        yield (
            f"Records whose mean priority (0 to 1) was below {protocol.priority_cutoff:g} were marked ineligible, "
            "and the others included."
        )
        yield _blank("say how this cut-off was chosen, and on which records")
    yield "Automation excluded no record that lacked an abstract or on which a voting reviewer failed."
    models = [seat.reviewer for seat in answering if seat.is_llm and seat.reviewer.votes]
    if unquoted := list(dict.fromkeys(reviewer.name for reviewer in models if not reviewer.quotes)):
        yield f"No supporting quotes were asked of {series(unquoted)}, so those verdicts were not checked."
    if any(reviewer.quotes and reviewer.kind == "screening" for reviewer in models):
        gates = protocol.gates
        checks = {
            "excluded without a failed criterion and a verified quote": gates.no_evidence,
            "contradicted its own answers on the criteria": gates.contradiction,
            "rested on a quote that was not in the record": gates.unverified_quote,
        }
        if active := [check for check, on in checks.items() if on]:
            yield (
                f"Quotes were checked against the record (similarity at least {gates.quote_threshold:g}), and a "
                f"model's verdict became unsure if it {', or '.join(active)}."
            )
        else:
            yield "The checks on models' quotes and reasons were switched off."


def _extraction(facts: Facts) -> Iterator[str]:
    panel = facts.board.panel
    found, gates = extraction.extractors(panel).values(), panel.protocol.gates
    if quoting := [reviewer.name for reviewer in found if reviewer.quotes]:
        yield (
            f"Each value extracted by {series(quoting)} needed a quote, which was checked against the record "
            f"(similarity at least {gates.quote_threshold:g}); a value whose quote was not found was "
            f"{'withheld' if gates.unverified_quote else 'kept and marked'}."
        )
    if unquoted := [reviewer.name for reviewer in found if not reviewer.quotes]:
        yield f"The values extracted by {series(unquoted)} were not checked against quotes."
    if found:
        yield f"People corrected {plural(facts.corrections, 'extracted value')}."
        yield _blank("say who checked the extracted values, and how many")


def _automation(facts: Facts) -> Iterator[str]:
    if not facts.versions:
        yield "No automated reviewer was run."
        return
    panel, fates = facts.board.panel, facts.flow.total.fates
    answered = Counter(vote.seat for state in facts.board.states.values() for vote in state.panel.votes if vote.review)
    for round_, seats in panel.rounds:
        lead = f"In round {round_.name}, automated" if len(panel.rounds) > 1 else "Automated"
        reviewers = series(_reviewer(facts, seat, answered[seat]) for seat in seats)
        yield f"{lead} review was set for {phrases.takes(round_)}, by {reviewers}."
        if any(seat.is_llm for seat in seats):
            kind = "model" if any(seat.reviewer.api == "decision" for seat in seats) else "language model"
            yield f"Each {kind} was shown one record at a time, and {phrases.sees(round_)}."
    yield from dict.fromkeys(sentence for seat in panel.seats for sentence in _options(seat.reviewer))
    if any(seat.reviewer.kind == "column" for seat in answered):
        yield _blank("say who or what produced the imported scores, which are counted here as automation")
    yield from _rule(facts, answered)
    yield from _extraction(facts)
    if earlier := len(facts.versions.keys() - {seat.version_id for seat in panel.seats}):
        yield f"The appendix lists {plural(earlier, 'other reviewer version')}, run earlier and not counted here."
    if any("prompts" in entry.spec for entry in facts.versions.values()):
        yield "The full prompts are in the appendix."
    if any("questions" in entry.spec for entry in facts.versions.values()):
        yield "The questions put to decision models are in the appendix."
    yield f"Automation alone excluded {plural(fates['automation_excluded'], 'record')}, which no person read."
    if unconfirmed := fates["automation_included"]:
        yield f"It included {plural(unconfirmed, 'record')} that no person confirmed."


def _people(facts: Facts) -> Iterator[str]:
    total = facts.flow.total
    if made := [decision for read in facts.readings for decision in read]:
        people, times = len({entry.person for entry in made}), [entry.created_at for entry in made]
        readers = Counter(len({entry.person for entry in read}) for read in facts.readings)
        split = series(f"{count:,} by {_persons(number)}" for number, count in sorted(readers.items()))
        yield (
            f"{_persons(people).capitalize()} screened {plural(total.screened, 'record')} "
            f"{dates(min(times), max(times))} ({split}; the project asked for "
            f"{_persons(facts.team.people_per_record)} per record)."
        )
        if max(readers) > 1:
            blind = "on" if facts.team.blind else "off"
            yield (
                f"Blind mode, which hides other people's verdicts, was {blind} when this report was written; "
                "its state at each decision was not recorded."
            )
            yield _blank("say whether the screeners worked independently throughout")
        else:
            yield "No record was screened in duplicate."
        if rulings := sum(any(entry.origin == "adjudication" for entry in read) for read in facts.readings):
            yield f"Adjudication ruled on {plural(rulings, 'record')}."
        saw = sum(bool(entry.saw_models) for entry in made)
        yield f"Model output was visible for {saw:,} of the {plural(len(made), 'decision')}."
        if ranked := sum(entry.queue == LIKELY for entry in made):
            yield f"A ranking that learned from earlier decisions chose the record for {ranked:,} of them."
        yield _blank("say who screened, and their training")
    else:
        yield "No person screened any record in this project."
    for origin, how in (("bulk", "Bulk decisions, made without reading,"), ("imported", "Imported decisions")):
        excluded, included = total.fates[f"{origin}_excluded"], total.fates[f"{origin}_included"]
        if excluded or included:
            yield f"{how} excluded {plural(excluded, 'record')} and included {included:,}; these do not count as read."
            yield _blank(f"say how the {origin} decisions were reached")
    if unread := total.fates["pending"] + total.fates["unread_unsure"]:
        yield f"We left {plural(unread, 'record')} unread, neither included nor excluded."


def _persons(count: int) -> str:
    return "one person" if count == 1 else f"{count} people"


def _validation(facts: Facts) -> Iterator[str]:
    for entry in facts.recall:
        prefix = f"Search round {entry.search_round}: " if len(facts.recall) > 1 else ""
        yield prefix + entry.stopping.statement
        yield from (audit.statement for audit in entry.audits)
        if not entry.audits:
            yield "No audit of unread records was done, so no bound on recall is given."
    if any(entry.audits for entry in facts.recall):
        yield recall.SCOPE
    if facts.versions:
        yield _blank("describe any test of the automated reviewers on labelled records, or say that there was none")


def _limits(facts: Facts) -> Iterator[str]:
    total = facts.flow.total
    if facts.versions:
        yield (
            "Automated reviewers can miss eligible studies, and can miss the same ones, so their agreement does not "
            "show that they were right."
        )
    if any("prompts" in entry.spec for entry in facts.versions.values()):
        yield "A language model may answer differently when asked again, and may have met these studies in training."
    if total.assessed:
        yield f"Full-text decisions were recorded for {total.assessed:,} of {plural(total.sought, 'report')} sought."
    else:
        yield "Full-text assessment was not recorded in this project."
    yield _blank("describe retrieval and full-text assessment, and declare any interest in the tools used")
