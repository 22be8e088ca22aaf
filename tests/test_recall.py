import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom
from scripted import screening
from support import CRITERIA, REAL_DATA, column, command, llm, needs_real_data, protocol, studies

from workbench import InputError, Search, recall_bound
from workbench.analysis import audits, bounds
from workbench.components.desk import Sitting


@given(st.integers(1, 80), st.lists(st.integers(0, 300), min_size=3, max_size=3), st.sampled_from([0.9, 0.95, 0.975]))
def test_the_bound_agrees_with_scipy(found, counts, confidence):
    hits, sampled, pool = sorted(counts)
    possible = np.arange(pool + 1)
    kept = possible[hypergeom.cdf(hits, pool, possible, sampled) > 1 - confidence] if pool else possible
    assert recall_bound(found, pool, sampled, hits, confidence) == pytest.approx((found + hits) / (found + kept.max()))


@pytest.mark.parametrize("counts", [(1, 10, 11, 0), (1, 10, 5, 6), (-1, 10, 5, 0), (1, 10, 5, 0, 95)])
def test_impossible_counts_are_refused(counts):
    with pytest.raises(InputError):
        recall_bound(*counts)


def test_the_sample_size_is_the_smallest_that_shows_the_target():
    size = bounds.sample_needed(60, 2000, 0.95, 0.95)
    assert recall_bound(60, 2000, size - 1, 0) < 0.95 <= recall_bound(60, 2000, size, 0)


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(0, 300), st.integers(20, 500))
def test_the_stopping_test_agrees_with_buscarpy(early, dry, unread):
    buscarpy = pytest.importorskip("buscarpy")
    labels = [True, *early, *[False] * dry]
    theirs = buscarpy.calculate_h0(np.array(labels, dtype=int), len(labels) + unread, 0.95)
    assert bounds.stopping_p(labels, len(labels) + unread, 0.95) == pytest.approx(theirs)


@pytest.mark.parametrize("looks", [(300,), (200, 400, 600)])
@pytest.mark.parametrize("missed", [3, 12, 40])
def test_the_bound_holds_in_95_percent_of_trials_even_for_the_best_of_several_looks(looks, missed):
    draw, trials, level = np.random.default_rng(missed), 4000, audits.draw_confidence(0.95, len(looks))
    places = np.array([draw.choice(1000, missed, replace=False) for _ in range(trials)])
    overstated = np.zeros(trials, dtype=bool)
    for size in looks:
        hits = (places < size).sum(axis=1)
        claims = {count: recall_bound(50, 1000, size, count, level) for count in set(hits.tolist())}
        overstated |= np.array([claims[count] for count in hits]) > (50 + hits) / (50 + missed) + 1e-12
    assert overstated.mean() <= 0.05 + 2 * (0.05 * 0.95 / trials) ** 0.5


@pytest.fixture
def ready(empty):
    """Five includes that a person has confirmed, and 35 records that the panel excluded."""
    empty.import_records(studies(40, panel=[1] * 5 + [0] * 35), keep_duplicates=True)
    empty.run(protocol(column("panel")))
    for record_id in range(1, 6):
        empty.decide(record_id, "include", by="me")
    return empty


def screen(project, includes=()):
    for record_id in project.audit_sample():
        project.decide(record_id, "include" if record_id in includes else "exclude", by="me", origin="audit")
    return project.recall()[-1].audits[-1]


def test_the_panels_includes_must_be_read_first_and_bulk_is_not_reading(ready):
    ready.decide_many([1], "include", by="me")
    with pytest.raises(InputError, match="1 are left"):
        ready.start_audit(5)


def test_the_desk_screens_the_sample_blind_and_unsure_is_a_hit(ready):
    assert ready.start_audit(4).bound is None
    desk = Sitting(ready, "me")
    for verdict in ("unsure", "exclude", "exclude", "exclude"):
        view = desk.view()
        assert "Blind" in view["html"] and "Decide all" not in view["html"]
        desk.handle(view | {"action": "decide", "value": verdict})
    [audit] = ready.recall()[0].audits
    assert (audit.hits, audit.seen_with_models, audit.bound) == (1, 0, recall_bound(5, 35, 4, 1, 0.975))
    ready.decide(audit.rescued[0][0], "exclude", by="me")
    assert ready.recall()[0].audits[0].hits == 1


def test_extensions_and_redraws_share_one_budget_and_all_are_reported(ready):
    ready.start_audit(3, draws=3)
    ready.start_audit(5, draws=10)
    screen(ready)
    ready.extend_audit(9)
    assert screen(ready).bound == recall_bound(5, 35, 9, 0, 1 - 0.05 / 3)
    for draw_again in (ready.start_audit, ready.extend_audit):
        with pytest.raises(InputError, match="been used"):
            draw_again(20)
    first, second = command("audit", ready.path, "--json")["rounds"][0]["audits"]
    assert first["bound"] is None and "replaced" in first["statement"] and "extended from 5" in second["statement"]


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.set_protocol(project.protocol.replace(criteria=CRITERIA.replace(exclude=[]))),
        lambda project: project.import_records(studies(1, first=99)),
        lambda project: project.link(20, 21),
        lambda project: project.decide(1, "clear", by="me"),
    ],
)
def test_a_changed_pool_or_criteria_voids_the_bound(ready, change):
    ready.start_audit(5)
    assert screen(ready).bound
    change(ready)
    assert ready.recall()[0].audits[0].bound is None


def test_an_update_stands_alone(ready):
    ready.start_audit(35)
    screen(ready)
    ready.import_records(studies(10, first=41), search=Search(round=2), keep_duplicates=True)
    ready.decide(41, "include", by="me")
    assert ready.start_audit(3).found == 1
    screen(ready)
    first, update = (entry.audits[0] for entry in ready.recall())
    assert (first.bound, update.pool) == (1, 9) and update.bound < 0.5


def test_a_rescued_record_says_which_criterion_lost_it(project, server):
    server.script = lambda call: screening(call, 1)
    project.run(protocol(llm(server)))
    project.start_audit(6)
    assert screen(project, {4}).rescued == [(4, "Not met: Adults after a stroke")]


def test_stopping_counts_only_the_ordered_queue_and_waits_for_missing_abstracts(empty):
    records = studies(130)
    records.loc[129, "abstract"] = ""
    empty.import_records(records, keep_duplicates=True)
    empty.set_recall_goal(0.8, 0.9)
    for record_id in range(1, 101):
        empty.decide(record_id, "include" if record_id <= 10 else "exclude", by="me", queue="likely")
    empty.decide(101, "exclude", by="me", origin="search", queue="search")
    empty.decide(102, "include", by="earlier", origin="import")
    empty.decide_many([103, 104], "exclude", by="me")
    test = empty.recall()[0].stopping
    assert (len(test.in_order), test.found, test.unread) == (100, 10, 28)
    assert test.p < 0.1 and not test.met and "without an abstract" in test.statement
    empty.decide(130, "exclude", by="me", queue="no_abstract")
    assert empty.recall()[0].stopping.met


@needs_real_data
@pytest.mark.parametrize("panel", [("gemini_flash", "gpt4o_mini"), ("label_included",)])
def test_an_audit_notices_a_panel_that_is_confidently_wrong(empty, panel):
    empty.import_records(REAL_DATA / "labelled" / "Jeyaraman_2020.csv", keep_duplicates=True)
    empty.run(protocol(*map(column, panel)))
    results = empty.results().set_index("record_id")
    includes = set(results.index[results["label_included"] == 1])
    for record_id in results.index[results["verdict"] != "exclude"]:
        empty.decide(record_id, "include" if record_id in includes else "exclude", by="me")
    empty.start_audit(200)
    empty.decide_many(results.index[results["verdict"] == "exclude"], "exclude", by="me")
    assert empty.recall()[0].audits[0].bound is None
    audit = screen(empty, includes)
    print(audit.statement)
    if panel == ("label_included",):
        assert audit.hits == 0 and "too small to show 95%" in audit.statement
    else:
        assert audit.hits > 0 and audit.bound < 0.6 and "had been missed" in audit.statement
