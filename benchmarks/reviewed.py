"""An invented review well under way, written through the storage layer: 150,000 calls would take too long."""

import json
import random
from pathlib import Path

import common  # noqa: F401
import pandas as pd
from invented import records as invent

from workbench import Criteria, Project, Protocol, Reviewer
from workbench.analysis.panel import Panel
from workbench.models.exchange import Reply
from workbench.project import queries
from workbench.records import Record, digest
from workbench.reviewing import answers, evidence
from workbench.storage import calls, protocols, records, reviews, runs
from workbench.storage.database import Database

CRITERIA = Criteria(
    include=["Participants are adults after a stroke", "It tests an exercise programme", "It is a randomised trial"],
    exclude=["It is a protocol without results", "It is a study of animals"],
)
PRICE = {"input": 0.15, "output": 0.6}
REVIEWERS = [Reviewer(name=name, model=f"openai/{name}", price=PRICE) for name in ("first", "second", "third")]
PILOT, DECIDED, FULL_TEXTS = 200, 400, 20


def build(path: Path, count: int) -> None:
    """A pilot under earlier criteria, a whole run of three reviewers, and two people who have begun both stages."""
    draw = random.Random(1)
    frame = pd.DataFrame(invent(count, duplicates=0.01))
    frame["included"] = [int(draw.random() < 0.04) for _ in range(count)]
    project = Project(path)
    project.import_records(frame)
    earlier = Criteria(include=CRITERIA.include[:2], exclude=CRITERIA.exclude)
    for criteria, limit in ((earlier, PILOT), (CRITERIA, -1)):
        project.set_protocol(Protocol(criteria=criteria, reviewers=REVIEWERS))
        _run(path, limit, draw)
    states = list(queries.board(project).states.values())
    disputed = [state.id for state in states if state.panel.disagreement]
    for record_id in disputed[: DECIDED // 4]:
        for person in ("one", "two"):
            project.decide(record_id, draw.choice(("include", "exclude", "exclude")), by=person, queue="disagreements")
    for state in draw.sample(states, DECIDED // 2):
        project.decide(state.id, "include" if state.verdict == "include" else "exclude", by="one", queue="likely")
    for record_id in list(queries.board(project, stage="full_text").states)[:FULL_TEXTS]:
        project.decide(
            record_id, draw.choice(("include", "exclude")), by="one", stage="full_text", reason="inclusion_3"
        )


def _run(path: Path, limit: int, draw: random.Random) -> None:
    with Database(path).write() as connection:
        panel = Panel(protocols.latest(connection))
        criteria = panel.protocol.criteria
        progress = runs.acquire(connection, panel.protocol_id, None)
        for member in records.members(connection, limit=limit):
            [record] = records.load(connection, [member.id])
            for seat in panel.seats:
                subject = calls.Subject(member.id, seat.version_id, member.content_hash)
                call = calls.open_call(connection, progress.id, subject, digest(subject))
                progress.total += 1
                if draw.random() < 0.001:
                    calls.reject(connection, call, "timeout", "No answer in time.")
                    reviews.add_failure(connection, progress.id, *subject, "timeout", "No answer in time.")
                    progress.failed += 1
                    continue
                body = _answer(record, criteria, draw)
                tokens = draw.randint(800, 1200), draw.randint(200, 350)
                usage = calls.Usage(*tokens, 0, 0, seat.reviewer.price.cost(*tokens))
                calls.receive(connection, call, Reply(json.dumps(body)).saved(), seat.reviewer.model, usage)
                answer = answers.stored(seat.reviewer, criteria, body, lambda quote, of=record: _check(quote, of, draw))
                reviews.add(connection, progress.id, *subject, answer)
                progress.done += 1
                progress.cost_usd += usage.cost
        progress.state = "done"
        runs.update(connection, progress)


def _answer(record: Record, criteria: Criteria, draw: random.Random) -> dict:
    """It follows the label 19 times in 20."""
    sentences = record.abstract.split(". ")
    include = (record.fields["included"] == "1") != (draw.random() < 0.05)
    score = 3 if draw.random() < 0.02 else draw.choice((4, 5) if include else (1, 2))
    numbered = criteria.numbered()
    failed = None if include else draw.choice(numbered)
    said = {}
    for entry in numbered:
        status = "met" if entry.excludes == (entry is failed) else "not_met"
        if entry is not failed and draw.random() < 0.2:
            status = "unclear"
        quoted = entry is failed or status == "met"
        said[entry.key] = {"quote": draw.choice(sentences)[:90] if quoted else "", "status": status}
    return {"reasoning": ". ".join(draw.sample(sentences, 2)), "criteria": said, "evaluation": score}


def _check(quote: str, record: Record, draw: random.Random) -> dict:
    """As `evidence.check` gives it. One quote in 20 is not exact."""
    start = record.abstract.index(quote)
    similarity = 1.0 if draw.random() < 0.95 else draw.uniform(evidence.LOWEST_QUOTE_THRESHOLD, 1)
    return {"similarity": similarity, "source": quote, "spans": [["abstract", start, start + len(quote)]]}
