"""The methods text. It says what the project recorded, and leaves a blank for what only the authors know."""

from collections import Counter
from collections.abc import Iterable, Iterator

from workbench.analysis import recall
from workbench.analysis.panel import Seat
from workbench.analysis.stopping import LIKELY
from workbench.reporting import full_text_methods, phrases
from workbench.reporting.facts import Facts
from workbench.reporting.phrases import series
from workbench.reporting.sentences import blank, dates, described, extracted, options, persons, times
from workbench.wording import plural


def paragraphs(facts: Facts) -> list[list[str]]:
    """Each paragraph's sentences."""
    parts = (_records, _automation, _people, _validation, full_text_methods.people, full_text_methods.advice, _limits)
    return [list(part(facts)) for part in parts]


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
        yield blank("give the date of each search")
    if updates := len({entry.search.round for entry in facts.imports}) - bool(facts.imports):
        yield f"The search was updated {times(updates)}."
    if not facts.criteria:
        yield blank("give the eligibility criteria, which the project does not hold")
    elif changed := [day for day, _ in facts.criteria[1:]]:
        yield (
            f"The criteria were changed {times(len(changed))} after screening began "
            f"({series(dict.fromkeys(changed))}); decisions made under earlier criteria that still stand: "
            f"{facts.older_decisions:,}."
        )
        yield blank("say why the criteria were changed")
    else:
        yield "No change to the criteria was recorded after screening began."
    yield blank("say where the protocol was registered, and whether it planned this way of screening")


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
        yield blank("say how this cut-off was chosen, and on which records")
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


def _automation(facts: Facts) -> Iterator[str]:
    if not facts.versions:
        yield "No automated reviewer was run."
        return
    panel, fates = facts.board.panel, facts.flow.total.fates
    if not panel.seats:
        yield "No automated reviewer screened titles and abstracts."
        return
    answered = Counter(vote.seat for state in facts.board.states.values() for vote in state.panel.votes if vote.review)
    for round_, seats in panel.rounds:
        lead = f"In round {round_.name}, automated" if len(panel.rounds) > 1 else "Automated"
        reviewers = series(described(facts, panel, seat, answered[seat]) for seat in seats)
        yield f"{lead} review was set for {phrases.takes(round_)}, by {reviewers}."
        if any(seat.is_llm for seat in seats):
            kind = "model" if any(seat.reviewer.api == "decision" for seat in seats) else "language model"
            yield f"Each {kind} was shown one record at a time, and {phrases.sees(round_)}."
    yield from dict.fromkeys(sentence for seat in panel.seats for sentence in options(seat.reviewer))
    if any(seat.reviewer.kind == "column" for seat in answered):
        yield blank("say who or what produced the imported scores, which are counted here as automation")
    yield from _rule(facts, answered)
    yield from extracted(facts, panel)
    if earlier := len(facts.versions.keys() - facts.current_versions):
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
        people, when = len({entry.person for entry in made}), [entry.created_at for entry in made]
        readers = Counter(len({entry.person for entry in read}) for read in facts.readings)
        split = series(f"{count:,} by {persons(number)}" for number, count in sorted(readers.items()))
        yield (
            f"{persons(people).capitalize()} screened {plural(total.screened, 'record')} "
            f"{dates(min(when), max(when))} ({split}; the project asked for "
            f"{persons(facts.team.people_per_record)} per record)."
        )
        if max(readers) > 1:
            blind = "on" if facts.team.blind else "off"
            yield (
                f"Blind mode, which hides other people's verdicts, was {blind} when this report was written; "
                "its state at each decision was not recorded."
            )
            yield blank("say whether the screeners worked independently throughout")
        else:
            yield "No record was screened in duplicate."
        if rulings := sum(any(entry.origin == "adjudication" for entry in read) for read in facts.readings):
            yield f"Adjudication ruled on {plural(rulings, 'record')}."
        saw = sum(bool(entry.saw_models) for entry in made)
        yield f"Model output was visible for {saw:,} of the {plural(len(made), 'decision')}."
        if ranked := sum(entry.queue == LIKELY for entry in made):
            yield f"A ranking that learned from earlier decisions chose the record for {ranked:,} of them."
        yield blank("say who screened, and their training")
    else:
        yield "No person screened a title and abstract in this project."
    for origin, how in (("bulk", "Bulk decisions, made without reading,"), ("imported", "Imported decisions")):
        excluded, included = total.fates[f"{origin}_excluded"], total.fates[f"{origin}_included"]
        if excluded or included:
            yield f"{how} excluded {plural(excluded, 'record')} and included {included:,}; these do not count as read."
            yield blank(f"say how the {origin} decisions were reached")
    if sent := total.fates["sent_on"] + total.fates["unsure_sent_on"]:
        yield f"We sent {plural(sent, 'record')} to full text with no verdict on title and abstract."
    if unread := total.fates["pending"] + total.fates["unread_unsure"]:
        yield f"We left {plural(unread, 'record')} unread, neither included nor excluded."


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
        yield blank("describe any test of the automated reviewers on labelled records, or say that there was none")


def _limits(facts: Facts) -> Iterator[str]:
    if facts.versions:
        yield (
            "Automated reviewers can miss eligible studies, and can miss the same ones, so their agreement does not "
            "show that they were right."
        )
    if any("prompts" in entry.spec for entry in facts.versions.values()):
        yield "A language model may answer differently when asked again, and may have met these studies in training."
    if not facts.flow.full_text_begun:
        yield "Full-text assessment was not recorded in this project."
        yield blank("describe retrieval and full-text assessment")
    yield blank("declare any interest in the tools used")
