import html
import json
import re

import family
import pytest
from pydantic import BaseModel
from scripted import ScriptedServer
from support import llm, protocol, read_csv, studies

from workbench import Project, Reviewer, Round, charts
from workbench.components import panel_flow, record_card, record_table, summaries, transcript
from workbench.errors import InputError
from workbench.project import queries
from workbench.protocol import outputs
from workbench.widgets import Dashboard


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def report(project, tmp_path):
    return words(project.report(tmp_path / "report.html").read_text("utf-8"))


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    server = ScriptedServer(family.script)
    project = Project(tmp_path_factory.mktemp("family") / "review.db")
    project.import_records(studies(6), keep_duplicates=True)
    project.set_protocol(family.everyone(server))
    project.run()
    yield project
    server.stop()


def test_every_kind_is_exported_with_its_types(panel, tmp_path):
    frame = panel.results()
    criteria = panel.protocol.criteria.numbered()
    seats = queries.board(panel).panel.seats
    assert [name for name in frame if name.startswith("round-")] == [
        f"{seat.prefix}_{key}" for seat in seats for key in outputs.keys(seat.reviewer, criteria)
    ]
    types = {
        "A_cheap_evaluation": "Int64",
        "A_cheap_include_probability": "float64",
        "C_scorer_score": "Int64",
        "C_judge_sound": "boolean",
        "C_judge_fit": "float64",
        "C_asker_adults": "float64",
        "C_asker_design": "str",
        "C_writer_text": "str",
    }
    assert {name: str(frame[f"round-{name}"].dtype) for name in types} == types
    rows = read_csv(panel.export(tmp_path / "all.csv"))
    assert [row["round-A_cheap_verdict"] for row in rows] == ["include", *["unsure"] * 4, "exclude"]
    assert json.loads(rows[0]["round-C_sorter_labels"]) == ["gait"]
    assert json.loads(rows[0]["round-C_asker_design_probabilities"]) == {"trial": 0.03, "other": 0.97}
    assert not any(value for name, value in rows[3].items() if "scorer" in name), "7 is off the scale"
    assert not any(value for name, value in rows[5].items() if name.startswith("round-C"))
    for ending in ("xlsx", "jsonl", "ris"):
        assert panel.export(tmp_path / f"all.{ending}").stat().st_size


def test_the_card_and_the_table_put_every_kind_in_words(panel):
    card, board = record_card.render(queries.dossier(panel, 1)), queries.board(panel)
    table = record_table.render(panel, board, list(board.states.values()))
    for shown in ("97% likely met", "Probability of inclusion 97%", "Sample size 21", "Sound yes", family.HOSTILE):
        assert shown in words(card)
    assert "Are they adults? 97% likely to be yes" in words(card)
    assert re.search('<mark [^>]*data-tags="sample_size">', card)
    assert "quote not found" in words(record_card.render(queries.dossier(panel, 2)))
    for shown in ("5 (97%)", "Sample size: unverified", "gait", "failed", family.HOSTILE):
        assert shown in words(table)
    assert "<img" not in card + table
    assert "Sample size" not in record_card.render(queries.dossier(panel, 1).blinded("someone"))
    assert all(record_card.render(queries.dossier(panel, key)) for key in board.states)


def test_the_flow_accounts_for_every_record(panel):
    counts = panel_flow.count(queries.board(panel))
    assert [counts[name, "reached"] for name in "ABC"] == [6, 4, 5]
    assert [counts["A", fate] for fate in ("exclude", "went on")] == [1, 5]
    assert [counts["B", fate] for fate in ("include", "exclude", "left")] == [1, 1, 2]
    verdicts = panel.status()["verdicts"]
    assert [counts["", fate] for fate in ("include", "exclude", "left")] == [
        verdicts[name] for name in ("include", "exclude", "unsure")
    ]
    assert "Takes records still unsure Sees the answers of round A" in words(panel_flow.render(queries.board(panel)))


def test_the_flow_before_a_run(project, server):
    assert "No reviewers are set up" in panel_flow.render(queries.board(project))
    project.set_protocol(family.everyone(server))
    shown = words(panel_flow.render(queries.board(project)))
    assert "6 reached it 6 waiting for an answer" in shown and "6 still with the reviewers" in shown


def test_a_transcript_has_prompts_answers_and_costs(panel):
    shown = transcript.render(panel.transcript(3))
    assert re.findall(r"Round (\w): (\w+)</b> · (?:under )?\$", shown)[:3] == [
        ("A", "cheap"),
        ("B", "alice"),
        ("C", "extractor"),
    ]
    assert "We randomised 23 adults" in shown and "No JSON here." in shown and "<img" not in shown


def test_charts_suit_each_output(panel):
    def bars(*what):
        figure = charts.distribution(panel, *what)
        return {label: n for label, n in zip(figure.layout.xaxis.ticktext, figure.data[0].y, strict=True) if n}

    assert [bar.name for bar in charts.scores(panel).data] == ["cheap", "alice"]
    assert bars("cheap", "include_probability") == {"0 to 0.1": 1, "0.5 to 0.6": 4, "0.9 to 1": 1}
    assert bars("scorer") == {"1": 1, "2": 1, "3": 2}
    assert bars("sorter") == {"gait": 5} and bars("judge", "sound") == {"yes": 5}
    assert bars("extractor") == {"21": 1, "24": 1, "25": 1, "no value": 1}
    for what, message in [(["writer"], "prose"), (["nobody"], "no reviewer"), (["judge", "x"], "Use one of: clarity")]:
        with pytest.raises(InputError, match=message):
            charts.distribution(panel, *what)


def test_the_dashboard_opens_every_section_and_chart(panel):
    dashboard = Dashboard(panel)
    for title in dashboard.sections.titles:
        dashboard.open_section(title)
        assert not dashboard.message.value
    assert "Round C" in dashboard.flow.value and "Round A: cheap" in dashboard.transcript.value
    dashboard.open_section("Each reviewer's answers")
    for option in dashboard.output.options:
        dashboard.output.value = option
        assert sum(dashboard.distribution.data[0].y) >= 4 and not dashboard.message.value, option
    dashboard.close()


def test_a_trial_of_each_kind_is_shown(project, server):
    server.script = family.script
    project.set_protocol(family.everyone(server))
    for reviewer in project.protocol.panel:
        shown = summaries.trial(project.try_reviewer(reviewer, 1))
        assert "<b>Answer</b>" in shown and "Study 1" in shown and "<img" not in shown
    assert summaries.describe(project.protocol.reviewer("scorer")).endswith("from 1 to 3; does not vote")
    assert summaries.describe(Reviewer(name="a", role="fast")) == "The role fast"


def test_a_custom_answer_may_use_our_names(project, server, tmp_path):
    class Finding(BaseModel):
        verdict: str
        checks: list[str]

    reviewer = llm(server, task="Read it.", answer_model=Finding)
    project.set_protocol(protocol(reviewer))
    project.run()
    row = read_csv(project.export(tmp_path / "all.csv"))[0]
    assert (row["round-A_alice_verdict"], row["round-A_alice_checks"]) == (
        "Scripted reasoning.",
        '["Scripted reasoning."]',
    )
    assert "Checks Scripted reasoning." in words(record_card.render(queries.dossier(project, 1)))
    assert "checks Scripted reasoning." in words(transcript.render(project.transcript(1)))
    text = report(project, tmp_path)
    assert "No automated reviewer voted" in text and "Scores of 1 or 2" not in text


def test_the_methods_are_true_of_a_mixed_panel(panel, tmp_path):
    text = report(panel, tmp_path)
    for sentence in (
        "the decision model typesafe/jev-latest",
        "records that met the filter “cheap.include_probability > 0.1”",
        "include_probability: 0.9 or more meant include, below 0.1 meant exclude, and anything else unsure",
        "We asked scorer to score each record from 1 to 3; it did not vote",
        "No supporting quotes were asked of cheap, so",
        "a value whose quote was not found was withheld",
        "Are they adults?",
    ):
        assert sentence in text


def test_the_methods_give_rules_examples_and_personas(project, server, tmp_path):
    survey, mapping = tmp_path / "poll.csv", tmp_path / "mapping.toml"
    survey.write_text("weight,age\n1,40\n")
    mapping.write_text('weight = "weight"\n[columns]\nage = { sentence = "You are ${value}." }')
    reviewers = [
        llm(server, examples=["One example.", {"text": "Another.", "source": "abc"}]),
        llm(server, "bob", survey={"file": survey, "mapping": mapping, "filter": "age > 30"}),
    ]
    rules = {"A": "majority", "B": "any_include", "C": "mean"}
    rounds = [Round(name=name, reviewers=reviewers, rule=rule) for name, rule in rules.items()]
    project.set_protocol(protocol(*reviewers, rounds=rounds, mean_cutoff=3.5))
    project.run(limit=1)
    text = report(project, tmp_path)
    for sentence in (
        "In round A, a verdict needed more than half",
        "In round B, one vote to include was enough",
        "In round C, a mean score above 3.5",
        "held 2 examples, 1 of them from this review's records",
        "from the survey poll.csv (among rows with age > 30); its answers are a simulated viewpoint",
    ):
        assert text.count(sentence) == 1
