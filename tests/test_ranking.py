import random
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from support import column, command, protocol, studies, until

from workbench import Reviewer
from workbench.analysis import ranking, thresholds
from workbench.errors import InputError, ModelError
from workbench.models import embedder
from workbench.protocol.reviewer import SEMANTIC
from workbench.running import learning

COUNT = 120
INCLUDED = [number % 8 == 5 for number in range(COUNT)]
INCLUDES = [number + 1 for number in range(COUNT) if INCLUDED[number]]


def texts():
    """The includes share words that the criteria do not have."""
    draw = random.Random(0)
    filler = [f"term{number}" for number in range(150)]
    return [
        " ".join(draw.choices(filler, k=20) + (["treadmill", "harness", "cadence"] if included else []))
        for included in INCLUDED
    ]


class FakeEmbedder:
    fingerprint = "fake"

    def __init__(self, folder=None):
        pass

    def embed(self, texts):
        return np.array([[1, "treadmill" in text, len(text) % 3 / 9] for text in texts], dtype=np.float32)


def idle():
    until(lambda: not any(thread.name == learning._THREAD for thread in threading.enumerate()))


def settled(project):
    project.likely_order()
    idle()
    return project.likely_order()


def dump(project):
    with closing(sqlite3.connect(project.path)) as connection:
        return list(connection.iterdump())


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    def refuse(*_):
        raise ModelError("No model.")

    monkeypatch.setattr(embedder.Embedder, "from_hub", refuse)
    yield
    idle()


@pytest.fixture
def labelled(empty):
    hint = ["5" if included else "" if number % 3 else "1" for number, included in enumerate(INCLUDED)]
    table = {"title": [f"Study {number}" for number in range(COUNT)], "abstract": texts(), "hint": hint}
    empty.import_records(pd.DataFrame(table | {"truth": np.array(INCLUDED, dtype=int)}), keep_duplicates=True)
    empty.set_protocol(protocol())
    return empty


@pytest.mark.parametrize("read", [0, 1, 10, 61])
def test_unread_labels_do_not_move_the_order(read):
    ranker = ranking.Ranker(ranking.weigh_words("term1 term2", texts()))
    order = list(ranking.replay(ranker, dict(enumerate(INCLUDED))))
    flipped = {position: label == (position in order[:read]) for position, label in enumerate(INCLUDED)}
    other = list(ranking.replay(ranker, flipped))
    assert other[: read + 1] == order[: read + 1]
    assert other != order


def test_work_saved_rounds_the_includes_up():
    for early, saved in ((19, 0.76), (9, -0.05)):
        read = [True] * early + [False] * (99 - early) + [True]
        assert thresholds.wss(thresholds.steps(zip(range(100, 0, -1), read, strict=True))) == pytest.approx(saved)


@pytest.mark.parametrize("given", [[""], ["", "the"], ["stroke"] * 40])
@pytest.mark.parametrize("criteria", ["", "stroke"])
def test_records_with_nothing_to_tell_them_apart_are_still_ordered(given, criteria):
    ranker = ranking.Ranker(ranking.weigh_words(criteria, given))
    labels = {position: position % 2 == 0 for position in range(len(given))}
    assert sorted(ranking.replay(ranker, labels)) == list(labels)


def test_a_simulation_is_repeatable_and_changes_nothing(labelled, monkeypatch):
    monkeypatch.setattr(embedder, "Embedder", FakeEmbedder)
    before = dump(labelled)
    result = labelled.simulate("truth", seed=3)
    assert dump(labelled) == before
    assert sorted(result["order"]) == list(range(1, COUNT + 1))
    assert result["embeddings"] and result["includes"] == 15 and result["wss95"] > 0.5
    assert labelled.simulate("truth", seed=3) == result


def test_a_simulation_ignores_people_and_reviewers_that_read_the_label(labelled):
    plain = labelled.simulate("truth")
    assert not plain["embeddings"] and "words alone" in plain["notes"][0]
    labelled.run(protocol(column("truth")))
    labelled.decide(INCLUDES[0], "include", by="Ann")
    assert labelled.simulate("truth") == plain
    rounds = [{"name": "A", "reviewers": ["truth"]}, {"name": "B", "reviewers": ["hint"], "sees": ["A"]}]
    labelled.run(protocol(column("truth"), column("hint"), rounds=rounds))
    assert labelled.simulate("truth") == plain


def test_scores_are_used_where_there_are_any(labelled):
    labelled.run(protocol(column("hint")))
    result = labelled.simulate("truth")
    assert result["reviewers"] == ["hint"]
    assert sorted(result["order"][:15]) == sorted(settled(labelled).ids[:15]) == INCLUDES


def test_labels_that_cannot_be_replayed_are_named(empty):
    cells = {"same": ["no"] * 4, "odd": ["1", "0", "perhaps", ""], "some": ["YES", "", "unsure", "Exclude"]}
    empty.import_records(studies(4, **cells), keep_duplicates=True)
    assert sorted(empty.simulate("some")["order"]) == [1, 4]
    for label, words in {"same": "only excludes", "odd": "perhaps", "absent": "Choose one of"}.items():
        with pytest.raises(InputError, match=words):
            empty.simulate(label)


def test_the_command(labelled, tmp_path):
    labelled.set_protocol(protocol(Reviewer(name="near", model=SEMANTIC, model_folder=str(tmp_path))))
    assert command("simulate", labelled.path, "--label", "truth", "--json") == labelled.simulate("truth")
    assert "WSS@95" in command("simulate", labelled.path, "--label", "truth").stdout
    assert "no column" in command("simulate", labelled.path, "--label", "absent", status=2).stderr


def test_the_order_improves_with_decisions_but_not_bulk_ones(labelled):
    first = settled(labelled)
    assert first.ready and labelled.likely_order() is first
    assert len(set(first.ids[:15]) & set(INCLUDES)) < 8
    labelled.decide_many(range(100, 110), "exclude", by="Ann")
    labelled.decide(50, "unsure", by="Ann")
    assert settled(labelled) == first
    for key in range(1, 41):
        labelled.decide(key, "include" if key in INCLUDES else "exclude", by="Ann")
    order = settled(labelled)
    assert order.learned_from == 40
    assert len(set(order.ids[:15]) & set(INCLUDES)) >= 13


def test_the_desk_never_waits_and_always_has_every_record(labelled, monkeypatch):
    release = threading.Event()
    weigh = ranking.weigh_words
    monkeypatch.setattr(ranking, "weigh_words", lambda *given: release.wait(30) and weigh(*given))
    first = labelled.likely_order()
    labelled.decide(1, "exclude", by="Ann")
    assert not first.ready and labelled.likely_order() is first
    labelled.add_record("Found in a reference list")
    assert len(labelled.likely_order().ids) == COUNT + 1
    release.set()
    order = settled(labelled)
    assert (len(order.ids), order.learned_from, order.ready) == (COUNT + 1, 1, True)


def test_embeddings_join_later_without_holding_up_retraining(labelled, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(embedder, "Embedder", lambda folder: release.wait(30) and FakeEmbedder())
    until(lambda: labelled.likely_order().ready)
    labelled.decide(INCLUDES[0], "include", by="Ann")
    until(lambda: labelled.likely_order().learned_from == 1)
    by_words = labelled.likely_order()
    release.set()
    assert settled(labelled).ids != by_words.ids
    assert sum('INTO "embeddings"' in line for line in dump(labelled)) == COUNT + 1


def test_an_empty_project_has_an_empty_order(empty):
    assert settled(empty).ids == []
