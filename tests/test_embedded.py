from sklearn.metrics import roc_auc_score
from support import protocol, studies

from workbench import Protocol, Reviewer, sample_data
from workbench.reviewing import similarity


def panel(folder):
    semantic = Reviewer(name="semantic", model="local/semantic", model_folder=str(folder))
    return Protocol.from_toml(sample_data.PROTOCOL).replace(
        reviewers=[semantic, Reviewer(name="keywords", model="local/keywords")]
    )


def test_the_panel_ranks_the_sample_and_scores_again_when_the_set_changes(empty, model_folder):
    empty.import_records(sample_data.RECORDS, keep_duplicates=True)
    assert empty.run(panel(model_folder)).done == 240
    results = empty.results()
    assert roc_auc_score(results["model_label"] == "include", results["priority"]) > 0.8
    assert empty.run().done == 0
    empty.import_records(studies(1))
    assert empty.status()["reviews"] == {"done": 240, "failed": 0, "pending": 2}
    assert empty.run().done == 242


def test_without_the_model_keywords_carry_on_and_say_why(empty, tmp_path):
    empty.import_records(sample_data.RECORDS)
    for _ in range(2):  # the second run tries the model again
        run = empty.run(panel(tmp_path))
        assert run.state == "done"
        assert "holds no embedding model" in run.messages[0]
    assert set(empty.results()["verdict"]) == {"include", "unsure", "exclude"}


def test_a_small_set_is_ranked_but_not_judged(project):
    project.run(protocol(Reviewer(name="keywords", model="local/keywords")))
    assert set(project.results()["verdict"]) == {"unsure"}


def test_a_negated_phrase_does_not_attract():
    assert "PET" not in similarity.query(["Uses CT scans", "Must not include PET"])
