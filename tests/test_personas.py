"""Personas, and drawing them from a survey."""

from collections import Counter

import pandas as pd
import pytest
from scipy.stats import chisquare
from support import REAL_DATA, llm, needs_real_data, protocol

from workbench import ProtocolError, Survey
from workbench.reviewing.surveys import Pool

ANES = REAL_DATA / "personas" / "anes_pilot_2024.csv"
DRAWS = 20_000


@pytest.fixture
def survey(tmp_path):
    (tmp_path / "rows.csv").write_text(
        "w;town;born\n3;Leeds ${value};1990\n1;Bath;n/a\n;York;1950\n0;Hull;1960\n-2;Ely;1970\n"
    )
    (tmp_path / "words.toml").write_text(
        'weight = "w"\nmissing = ["n/a"]\ncolumns.town.sentence = "From ${value}."\n'
        'columns.born = { sentence = "Aged ${value}.", subtract_from = 2020 }\n'
    )
    return Survey(file=tmp_path / "rows.csv", mapping=tmp_path / "words.toml")


def test_draws_follow_the_weights(survey):
    pool = Pool(survey)
    drawn = Counter(pool.persona(pool.draw(seed)) for seed in range(DRAWS))
    assert set(drawn) == {"From Leeds ${value}. Aged 30.", "From Bath."}
    assert chisquare([drawn["From Bath."], DRAWS - drawn["From Bath."]], [DRAWS / 4, DRAWS * 3 / 4]).pvalue > 0.001


@needs_real_data
def test_draws_match_the_real_surveys_weighted_shares():
    pool, table = Pool(Survey(file=ANES)), pd.read_csv(ANES, keep_default_na=False)
    drawn = pd.DataFrame(pool.draw(seed) for seed in range(DRAWS))
    assert (drawn["weight"] != "").all()
    weights = pd.to_numeric(table["weight"]).dropna()
    for column in ("ideo5", "pid3", "educ", "gender4", "race4", "region", "employ", "urbanicity2", "child18"):
        expected = weights.groupby(table[column]).sum() / weights.sum() * DRAWS
        assert chisquare(drawn[column].value_counts().reindex(expected.index, fill_value=0), expected).pvalue > 0.001
    assert not any(gap in pool.persona(row) for row in pool.rows for gap in ("No Answer", "not asked", "inapplicable"))


@needs_real_data
def test_the_very_groups_are_subsets_and_filters_narrow():
    def answers(**settings):
        return {row["ideo5"] for row in Pool(Survey(file=ANES, **settings)).rows}

    assert answers(ideology="liberal") == {"Liberal", "Very liberal"}
    assert answers(ideology="Very conservative") == {"Very conservative"}
    assert answers(filter="inputstate=='Texas' & ideo5=='Moderate' and birthyr < 1980") == {"Moderate"}


def test_the_draw_is_seeded_and_stored(project, server, survey, tmp_path):
    reviewers = [llm(server, f"r{seed}", survey=survey.replace(seed=seed)) for seed in range(12)]
    project.set_protocol(protocol(*reviewers))
    (tmp_path / "rows.csv").rename(tmp_path / "elsewhere.csv")
    project.run(limit=1)
    pool = Pool(survey.replace(file=tmp_path / "elsewhere.csv"))
    assert all(pool.persona(pool.draw(int(call.model[1:]))) in call.text for call in server.calls)
    assert len({call.text for call in server.calls}) == 2


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"filter": "town == 'York'"}, '"filter" of the survey matches no row'),
        ({"filter": "city == 'York'"}, 'column "city"'),
        ({"ideology": "liberal"}, '"ideology"'),
        ({"mapping": "anes_pilot_2024"}, '"mapping"'),
        ({"file": "/no/such.csv"}, '"file"'),
    ],
)
def test_a_survey_that_gives_nobody_is_refused(project, server, survey, changes, named):
    with pytest.raises(ProtocolError, match=named):
        project.run(protocol(llm(server, survey=survey.replace(**changes))))
    assert not server.calls


def test_direct_instructions_none_or_a_template(project, server):
    def sent(**settings):
        return project.preview(llm(server, **settings), 1)

    project.set_protocol(protocol())
    system, user = sent(system="You are terse.")
    assert system["content"] == "You are terse." and "inclusion_1: Adults" in user["content"]
    assert sent(system="") == [user]
    assert sent(persona="statistician")[0]["content"].startswith("You are a medical statistician")
    assert sent(persona="a ${nurse}", persona_template="Be ${persona}!")[0]["content"].startswith("Be a ${nurse}!")
