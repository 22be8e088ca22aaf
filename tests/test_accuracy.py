import json
import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from support import REAL_DATA, column, command, llm, needs_real_data, protocol, studies

from workbench import InputError, ProtocolError
from workbench.analysis import accuracy, thresholds
from workbench.analysis.thresholds import suggest_threshold
from workbench.components import accuracy as views

SCORES = st.sampled_from([0.0, 0.25, 0.5, 1.0]) | st.floats(0, 1)


def scored(most):
    pairs = st.lists(st.tuples(SCORES, st.booleans()), min_size=2, max_size=most)
    return pairs.filter(lambda rows: len({label for _, label in rows}) == 2)


def kinds(result):
    return {warning["kind"] for warning in result["warnings"]}


@pytest.fixture
def judged(empty):
    labels = ["YES", "1", "Include", "yes", "no", "0", "exclude", "no", "no", "no", "", "maybe"]
    empty.import_records(
        studies(12, label=labels, a=[5, 3, 1, 1, 1, 1, 1, 2, 4, 1, 5, 5], b=[5, 3, 4, 2, 1, 1, 1, 1, 4, 1, 5, 5]),
        keep_duplicates=True,
    )
    empty.run(protocol(column("a"), column("b")))
    return empty


@given(scored(60))
def test_the_figures_agree_with_scikit_learn(rows):
    scores, labels = map(np.array, zip(*rows, strict=True))
    ranking = thresholds.steps(rows)
    assert thresholds.auc(ranking) == pytest.approx(metrics.roc_auc_score(labels, scores))
    roc = thresholds.curves(ranking)["roc"]
    ours = list(zip(roc["false_positive_rate"], roc["sensitivity"], strict=True))
    assert set(ours) <= set(zip(*metrics.roc_curve(labels, scores, drop_intermediate=False)[:2], strict=True))
    assert metrics.auc(*zip(*ours, strict=True)) == pytest.approx(thresholds.auc(ranking))
    kept = scores >= 0.5
    found = accuracy.classification(zip(labels.tolist(), kept.tolist(), strict=True))
    assert found["sensitivity"]["value"] == pytest.approx(metrics.recall_score(labels, kept))
    assert found["specificity"]["value"] == pytest.approx(metrics.recall_score(~labels, ~kept))
    assert found["precision"]["value"] == (pytest.approx(metrics.precision_score(labels, kept)) if any(kept) else None)
    share = found["sensitivity"]
    interval = stats.binomtest(share["count"], share["total"]).proportion_ci()
    assert (share["low"], share["high"]) == pytest.approx(tuple(interval), abs=1e-8)


@given(scored(60), st.sampled_from([0.5, 0.8, 0.95, 1]))
def test_the_cut_off_is_the_highest_that_reaches_the_target(rows, target):
    frame = pd.DataFrame(rows, columns=["p", "y"])
    precision, recall, cuts = metrics.precision_recall_curve(frame.y, frame.p)
    best = np.flatnonzero(recall[:-1] >= target)[-1]
    found = suggest_threshold(frame, "p", "y", target)
    assert (found["threshold"], found["n_included"]) == (cuts[best], (frame.p >= cuts[best]).sum())
    assert (found["recall"], found["precision"]) == pytest.approx((recall[best], precision[best]))
    assert found["wss"] == pytest.approx((frame.p < cuts[best]).mean() - (1 - recall[best]))


@given(scored(6), st.sampled_from([0.5, 0.95]))
def test_work_saved_is_the_mean_over_every_order_of_ties(rows, target):
    needed = math.ceil(target * sum(label for _, label in rows))
    orders = (sorted(order, key=lambda row: -row[0]) for order in permutations(rows))
    read = [[place for place, (_, label) in enumerate(order, 1) if label][needed - 1] for order in orders]
    assert thresholds.wss(thresholds.steps(rows), target) == pytest.approx(target - np.mean(read) / len(rows))


@pytest.mark.parametrize("includes", [59, 93, 200])
def test_the_recommended_cut_off_holds_on_new_records(includes):
    random, trials = np.random.default_rng(includes), 2000
    held = np.zeros(2)
    for _ in range(trials):
        rows = [(score, True) for score in random.random(includes).tolist()] + [(0.0, False)]
        found = thresholds.suggest(thresholds.steps(rows), 0.95, 0.95)
        # The includes' scores are uniform, so a cut-off loses exactly its own value of them.
        held += np.array([found["recommended"]["threshold"], found["threshold"]]) <= 0.05
    recommended, highest = held / trials
    assert recommended >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / trials)
    assert highest < 0.7


def test_too_few_includes_and_bad_input_are_named():
    frame = pd.DataFrame({"p": [*np.linspace(0.2, 1, 58), 0.1, None, 0.3], "y": [1] * 58 + [0, 1, None]})
    found = suggest_threshold(frame, "p", "y")
    assert (found["recommended"], found["more_includes_needed"], found["n_left_out"]) == (None, 1, 2)
    assert suggest_threshold(frame, "p", "y", 1)["more_includes_needed"] is None
    for part in (frame[:5], frame[58:], frame[:0]):
        found = suggest_threshold(part, "p", "y")
        assert found["threshold"] is None
        assert "cannot be computed" in found["note"]
    for arguments, named in [
        ((frame, "q", "y"), '"q"'),
        ((frame.assign(y="perhaps"), "p", "y"), "perhaps"),
        ((frame.assign(p="high"), "p", "y"), "high"),
        ((frame, "p", "y", 95), "95"),
        ((frame, "p", "y", 0.9, 1), "confidence"),
    ]:
        with pytest.raises(InputError, match=named):
            suggest_threshold(*arguments)


def test_the_panel_is_judged_on_its_own_verdict(judged):
    judged.decide(4, "include", by="Ann")
    result = judged.evaluate("label")
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    panel = result["panel"]
    assert [panel[name]["count"] for name in ("sensitivity", "specificity", "precision")] == [3, 5, 3]
    assert panel["missed"] == [{"id": 4, "title": "Study 4 of walking practice"}]
    assert result["left_out"] == {"unlabelled": 1, "unsure": 1, "conflict": 0, "bulk": 0, "example": 0}
    assert (result["pairs"][0]["both_missed"], result["pairs"][0]["expected_by_chance"]) == (1, 0.5)
    assert kinds(result) == {"partly_labelled"}
    judged.link(3, 11)
    judged.link(1, 5)
    assert judged.evaluate("label")["includes"] == 4
    assert "duplicates_differ" in kinds(judged.evaluate("label"))


def test_peoples_decisions_as_labels(judged):
    assert judged.evaluate()["panel"]["sensitivity"]["value"] is None
    judged.decide(1, "include", by="Ann")
    judged.decide(2, "include", by="Ann")
    judged.decide(2, "exclude", by="Ben")
    judged.decide_many([5, 6], "exclude", by="Ann")
    result = judged.evaluate()
    assert result["left_out"] == {"unlabelled": 8, "unsure": 0, "conflict": 1, "bulk": 2, "example": 0}
    panel = result["panel"]
    assert (panel["specificity"]["value"], panel["precision"]["value"], panel["auc"]) == (None, None, None)
    assert "none of the labelled records is an exclude" in views.figures(result)
    assert "prioritised" not in kinds(result)
    judged.decide(7, "exclude", by="Ben", origin="search")
    assert "prioritised" in kinds(judged.evaluate())
    assert "at least 10" in judged.evaluate()["panel"]["notes"][0]
    blind = judged.evaluate("label", viewer="Ben")
    assert (blind["records"], blind["labelled"], blind["panel"]["missed"]) == (2, 2, [])


def test_a_cut_off_becomes_the_rule(judged):
    before = judged.evaluate("label")
    judged.set_cutoff(before["cutoff"]["threshold"])
    after = judged.evaluate("label")
    assert after["panel"]["sensitivity"]["value"] == before["cutoff"]["recall"] == 1
    assert after["panel"]["precision"]["total"] == before["cutoff"]["n_included"]
    assert "cutoff_applied" in kinds(after)
    judged.set_cutoff(None)
    assert judged.evaluate("label") == before
    with pytest.raises(ProtocolError):
        judged.set_cutoff(2)


def test_cost_is_shared_over_records_and_unknown_without_a_price(empty, server):
    empty.import_records(studies(5, label=["1", "0", "", "", "1"]), keep_duplicates=True)
    empty.run(protocol(llm(server), llm(server, "bob", price=None)), limit=4)
    result = empty.evaluate("label")
    alice, bob = result["reviewers"]
    spent = next(entry.cost_usd for entry in empty.spending() if entry.reviewer == "alice")
    assert alice["cost_per_include_usd"] == pytest.approx(spent / 2)
    assert bob["cost_per_include_usd"] is result["panel"]["cost_per_include_usd"] is None
    assert "unknown" in accuracy.cost_text(bob)
    assert result["panel"]["pending"] == 1


def test_the_command(judged):
    judged.run(protocol(column("a"), column("label")))
    result = command("evaluate", judged.path, "--label", "label", "--recall", "0.5", "--json")
    assert result == judged.evaluate("label", target_recall=0.5)
    assert "reads_label" in kinds(result)
    assert "55 more labelled includes" in command("evaluate", judged.path, "--label", "label").stdout
    assert 'holds "5"' in command("evaluate", judged.path, "--label", "a", status=2).stderr


@needs_real_data
def test_two_llms_miss_the_same_includes(empty):
    empty.import_records(REAL_DATA / "labelled" / "Jeyaraman_2020.csv", keep_duplicates=True)
    empty.run(protocol(column("gemini_flash"), column("gpt4o_mini")))
    result = empty.evaluate("label_included")
    pair = result["pairs"][0]
    assert (pair["both_missed"], pair["includes"]) == (80, 96)
    assert len(result["panel"]["missed"]) == 80
    assert "saves no reading" in result["cutoff"]["note"]
