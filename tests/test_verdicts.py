import sqlite3
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from support import REAL_DATA, column, needs_real_data, protocol, studies

from workbench import InputError, Round
from workbench.analysis.agreement import SCALE, kappa
from workbench.project import queries


def verdicts(project):
    return project.results()["verdict"].tolist()


def test_voters_must_agree_and_a_blank_abstains(empty):
    empty.import_records(studies(6, a=[5, 1, 5, 3, None, None], b=[4, 2, 2, 3, "exclude", None]), keep_duplicates=True)
    assert empty.run(protocol(column("a"), column("b"))).state == "done"
    assert verdicts(empty) == ["include", "exclude", "unsure", "unsure", "exclude", "pending"]
    assert empty.status()["disagreements"] == 1


def test_a_record_without_an_abstract_is_never_excluded_by_the_panel(empty):
    empty.import_records(studies(2, a=[2, 2], abstract=["[No abstract available]", "Text"]), keep_duplicates=True)
    empty.run(protocol(column("a")))
    assert verdicts(empty) == ["unsure", "exclude"]


def test_the_last_round_with_a_vote_decides(empty):
    empty.import_records(studies(3, a=[5, 5, 5], b=[5, 1, 1], c=[1, 2, None]), keep_duplicates=True)
    rounds = [Round(name="A", reviewers=["a", "b"]), Round(name="B", reviewers=["c"], when="disagreement")]
    empty.run(protocol(*map(column, "abc"), rounds=rounds))
    assert verdicts(empty) == ["include", "exclude", "unsure"]


@pytest.mark.parametrize(("cells", "message"), [([4, 17], '"17" in record 2'), ([1, None], "column_values")])
def test_a_doubtful_column_is_refused_and_nothing_changes(empty, cells, message):
    empty.import_records(studies(2, a=cells), keep_duplicates=True)
    with pytest.raises(InputError, match=message):
        empty.run(protocol(column("a")))
    assert not empty.protocol.reviewers and empty.progress() is None


def test_people_beat_the_panel_and_undo_restores_what_stood(empty):
    empty.import_records(studies(2, a=[0, 1]), keep_duplicates=True)
    empty.run(protocol(column("a")))
    seen = []
    for step in (
        lambda: empty.decide(1, "include", by="one"),
        lambda: empty.decide(1, "exclude", by="two"),
        lambda: empty.decide(1, "include", by="two"),
        lambda: empty.undo(by="two"),
        lambda: empty.undo(by="two"),
        lambda: empty.decide(1, "clear", by="one"),
    ):
        step()
        seen.append(tuple(empty.results().loc[0, ["verdict", "decided_by"]]))
    human = [(verdict, "human") for verdict in ("include", "unsure", "include", "unsure", "include")]
    assert seen == [*human, ("exclude", "panel")]
    assert [entry.panel_verdict for entry in queries.dossier(empty, 1).history] == ["exclude"] * 6
    with pytest.raises(sqlite3.IntegrityError), sqlite3.connect(empty.path) as raw:
        raw.execute("DELETE FROM decisions")


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(*[st.sampled_from(SCALE)] * 2), min_size=1), st.sampled_from([None, "linear", "quadratic"]))
def test_kappa_equals_scikit_learns(pairs, weights):
    expected = cohen_kappa_score(*zip(*pairs, strict=True), labels=SCALE, weights=weights)
    ours = kappa(Counter(pairs), SCALE, weights)
    if pd.isna(expected):
        assert ours is None
    else:
        assert ours.value == pytest.approx(expected)
        assert ours.low - 1e-9 <= ours.value <= ours.high + 1e-9


@needs_real_data
def test_recorded_llms_agree_as_pandas_and_scikit_learn_say(empty):
    source = REAL_DATA / "labelled" / "Meijboom_2021.csv"
    empty.import_records(source, keep_duplicates=True)
    empty.run(protocol(column("gemini_flash"), column("gpt4o_mini")))
    raw = pd.read_csv(source)[["gemini_flash", "gpt4o_mini"]].dropna()
    bands = raw.map(lambda score: (score > 3) - (score < 3))
    ours = empty.agreement().iloc[0]
    assert ours["different_verdict"] == empty.status()["disagreements"] == (bands.iloc[:, 0] != bands.iloc[:, 1]).sum()
    assert ours["verdict_kappa"] == pytest.approx(cohen_kappa_score(*bands.T.values))
    for name, weights in (("", None), ("_linear", "linear"), ("_quadratic", "quadratic")):
        assert ours[f"score_kappa{name}"] == pytest.approx(cohen_kappa_score(*raw.T.values, weights=weights))
