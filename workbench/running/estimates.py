"""What a run would cost, before it is made."""

import random
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.analysis import verdicts
from workbench.analysis.panel import Panel, Seat
from workbench.analysis.verdicts import Board, State
from workbench.models import model_for
from workbench.protocol import Protocol, Reviewer
from workbench.reviewing import images
from workbench.reviewing.brief import Brief, Case
from workbench.running import setup
from workbench.storage import calls, documents, protocols, records, reviews
from workbench.storage.database import Connection
from workbench.storage.protocols import StoredProtocol
from workbench.wording import money, plural, span

_SAMPLE = 100
_FEWEST_MEASURED = 5
_TOOL_RESULT = 3500  # tokens


@dataclass(frozen=True)
class Estimate:
    """One reviewer's missing reviews. Each pair is a low and a high figure."""

    reviewer: str
    calls: tuple[int, int]  # they differ when an earlier round decides how many records come
    input_tokens: tuple[int, int]
    output_tokens: tuple[int, int]
    cost_usd: tuple[float, float] | None  # None when the model has no price
    out_of_date: int  # how many of the calls replace a review made before an edit
    measured: int  # how many answered records the figures rest on

    @property
    def cost(self) -> str:
        if self.cost_usd is None:
            return "unknown: the model has no price"
        return " to ".join(dict.fromkeys(map(money, self.cost_usd)))

    @property
    def basis(self) -> str:
        return f"{plural(self.measured, 'answered record')}" if self.measured else "the length of the text"

    def __str__(self) -> str:
        stale = f" ({self.out_of_date:,} replace reviews that are out of date)" if self.out_of_date else ""
        return (
            f"{self.reviewer}: {span(self.calls)} calls{stale}, {span(self.input_tokens)} tokens in and "
            f"{span(self.output_tokens)} out. Cost, from {self.basis}: {self.cost}."
        )


def estimate(connection: Connection, protocol: Protocol, board: Board | None) -> list[Estimate]:
    """`board` saves deriving every state again, when `protocol` is the current one."""
    specs = setup.version_specs(connection, protocol)
    versions = {
        round_name: {name: protocols.find_version(connection, spec) for name, spec in named.items()}
        for round_name, named in specs.items()
    }
    states: Iterable[State]
    # An edit in a prompt folder changes a version, though the protocol is the same.
    if board and all(versions[seat.round.name][seat.reviewer.name] == seat.version_id for seat in board.panel.seats):
        panel, states = board.panel, board.states.values()
    else:
        panel = Panel(StoredProtocol(0, protocol, versions, ""))
        states = verdicts.stream(connection, panel)
    if not protocol.callers():
        return []
    later = Panel(StoredProtocol(0, protocol, versions, ""), "full_text")
    if not later.seats:
        return _for_stage(connection, panel, specs, states)
    screened = list(states)
    attached = documents.by_group(connection, None)
    # A record without a readable document costs nothing.
    readable = [state for state in screened if any(not each.problem for each in attached.get(state.id, ()))]
    sought = {state.id: state for state in verdicts.at_full_text(connection, later, readable) if state.id in attached}
    maybe = [state.id for state in readable if state.verdict == "pending" and state.id not in sought]
    return _for_stage(connection, panel, specs, screened) + _for_stage(connection, later, specs, sought.values(), maybe)


def _for_stage(
    connection: Connection, panel: Panel, specs: setup.Specs, states: Iterable[State], maybe: Sequence[int] = ()
) -> list[Estimate]:
    sure: dict[Seat, list[int]] = {seat: [] for seat in panel.seats if seat.is_llm}
    possible: dict[Seat, list[int]] = {seat: list(maybe) for seat in sure}
    position = {seat: number for number, seat in enumerate(panel.seats)}
    for state in states:
        missing = [vote.seat for vote in state.panel.votes if not vote.review]
        if not missing:
            continue
        reached = position[state.panel.votes[-1].seat]
        for seat in sure:
            if seat in missing or (position[seat] > reached and seat.round.when == "always"):
                sure[seat].append(state.id)
            elif position[seat] > reached:
                possible[seat].append(state.id)
    return [
        _for_seat(connection, panel, seat, specs[seat.round.name][seat.reviewer.name], sure[seat], possible[seat])
        for seat in sure
        if sure[seat] or possible[seat]
    ]


def _for_seat(
    connection: Connection, panel: Panel, seat: Seat, spec: dict[str, Any], sure: list[int], possible: list[int]
) -> Estimate:
    count = (len(sure), len(sure) + len(possible))
    fewest, most = _requests(seat.reviewer)
    measured = calls.tokens_by_record(connection, seat.version_id)
    if len(measured) >= _FEWEST_MEASURED:
        taken, given = (_likely_mean([row[side] for row in measured]) for side in (0, 1))
    else:
        measured, brief, model = [], Brief(seat.reviewer, spec), model_for(seat.reviewer)
        sample = list(records.load(connection, random.Random(0).sample(sure + possible, min(_SAMPLE, count[1]))))
        requests = [brief.request(Case(record)) for record in sample]
        words = statistics.fmean(sum(len(str(part["content"])) for part in each.readable()) for each in requests)
        whole = statistics.fmean(len(each.text()) for each in requests)  # some providers charge for the schema
        reviewer = seat.reviewer
        answer = 250 + 60 * sum(map(len, (brief.criteria.numbered(), reviewer.fields, reviewer.rubric)))
        answer += 600 if reviewer.kind in ("text", "custom") or reviewer.reasons == "step_by_step" else 0
        pictures = statistics.fmean(len(images.names(record.value(reviewer.image_column))) for record in sample)
        times = model.times_billed(requests[0])
        seen = sum(other.round.name in seat.round.sees for other in panel.seats)
        taken = (words / 5 + 100 * pictures, times * (whole / 3.2 + seen * answer) + 30_000 * pictures)
        given = (min(40, model.max_tokens), min(answer + (2000 if model.thinks else 0), model.max_tokens))
        if most > 1:
            lengths = [
                sum(d.characters for d in group)
                for group in documents.by_group(connection, (r.id for r in sample)).values()
            ]
            text = statistics.fmean(lengths or [0])
            first = taken[1] + 1500 + (text / 3.2 if brief.inlines(int(text)) else 0)  # with the tools' descriptions
            # Each step sends again all that the steps before it read.
            sizes = (min(first + step * _TOOL_RESULT, reviewer.agent.token_budget) for step in range(most))
            taken, given = (fewest * first * 0.6, sum(sizes)), (given[0] * fewest, given[1] + 200 * most + 2 * answer)
    inputs, outputs = ((round(count[0] * low), round(count[1] * high)) for low, high in (taken, given))
    price = seat.reviewer.price or model_for(seat.reviewer).price  # LiteLLM's list takes seconds to load
    cost = (price.cost(inputs[0], outputs[0]), price.cost(inputs[1], outputs[1])) if price else None
    stale = len(reviews.reviewed_by(connection, seat.reviewer.name, sure))
    return Estimate(
        panel.label(seat), (count[0] * fewest, count[1] * most), inputs, outputs, cost, stale, len(measured)
    )


def _requests(reviewer: Reviewer) -> tuple[int, int]:
    """The fewest and the most for one record, repairs aside."""
    agent = reviewer.agent
    if not (reviewer.tools or reviewer.reads_documents):
        return 1, 1
    most = agent.max_steps + (agent.at_limit in ("answer", "tool"))
    if reviewer.kind != "evidence":
        return 1, most
    if agent.gatherers:
        most = max(most, agent.max_claims * (agent.gatherer_steps + 1) + agent.judge_steps + 1)
    return 2 + agent.verify, most + agent.verify


def _likely_mean(values: Sequence[int]) -> tuple[float, float]:
    """Three standard errors either side of the mean, and never tighter than 5%."""
    mean = statistics.fmean(values)
    margin = max(0.05 * mean, 3 * statistics.stdev(values) / len(values) ** 0.5)
    return max(0.0, mean - margin), mean + margin
