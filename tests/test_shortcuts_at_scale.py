"""What is remembered or skipped for speed gives the answers of the long way."""

from itertools import product

import pytest
from support import studies

from workbench.analysis.gating import Gatekeeper
from workbench.analysis.verdicts import tally_of
from workbench.components.desk_queues import DeskQueues
from workbench.project import queries
from workbench.protocol import Gates
from workbench.reviewing import evidence


@pytest.mark.parametrize("threshold", [0.7, 0.85, 1.0])
def test_answers_that_read_alike_meet_the_same_gates(threshold):
    gates = Gates(quote_threshold=threshold)
    read = Gatekeeper(gates).read
    entries = list(map(":".join, product(("met", "not_met", "unclear"), ("", "0.0", "0.7", "0.849", "0.85", "1.0"))))
    for first, second, verdict in product(entries, entries, ("include", "unsure", "exclude")):
        packed = f"inclusion_1:{first} exclusion_1:{second}"
        assert read(packed).gates[verdict] == evidence.gate(verdict, packed, gates)


def test_figures_are_kept_until_something_changes(project):
    project.import_records(studies(4))
    before = tally_of(queries.board(project))
    assert tally_of(queries.board(project)) is before
    project.decide(1, "include", by="ann")
    assert (before.by_people, tally_of(queries.board(project)).by_people) == (0, 1)


def test_queues_kept_through_changes_equal_fresh_ones(project):
    project.import_records(studies(6))
    kept = DeskQueues(project, "ann", False)
    for change in (
        lambda: project.decide(1, "unsure", by="ann"),
        lambda: project.decide(1, "include", by="bob"),
        lambda: project.decide_many([2, 3], "exclude", by="bob"),
        lambda: project.undo(by="bob"),
        lambda: project.link(4, 1),
        lambda: project.undo(by="ann"),
    ):
        change()
        fresh = DeskQueues(project, "ann", False)
        kept.refresh()
        fresh.refresh()
        for name in fresh.offered.keys() - {"likely"}:
            assert kept.waiting(name) == fresh.waiting(name)
