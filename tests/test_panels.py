"""Rounds, filters, verdict rules, presets and consent."""

import operator
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import agreeable, decided, error, screening
from support import column, command, llm, protocol, studies

from workbench import ConsentError, Project, Protocol, ProtocolError, Reviewer, Round
from workbench.protocol import filters

ROW = {"year": "2019", "type": "Trial", "tags": ["a", "b"], "blank": "", "A.x.score": 3, "two words": 1.5, "yes": True}


@pytest.mark.parametrize(
    ("source", "holds"),
    [
        ("year >= 2015 and type == 'trial'", True),
        ("year = '2019' & type != \"Trial\" | A.x.score in [1, 3]", True),
        ("1 < `two words` <= 1.5", True),
        ("not (year > 2000 or blank > 1)", False),
        ("blank < 1 or blank >= 1 or type > 3", False),
        ("blank == null and yes and yes == true", True),
        ("'a' in tags and 'c' not in tags and 'ria' in type and 2019 in year", True),
        ("type NOT IN ('trial', 'cohort',)", False),
    ],
)
def test_filters(source, holds):
    assert filters.parse(source).holds(ROW.get) is holds


@pytest.mark.parametrize(
    "source",
    ["__import__('os').system('x')", "a + 1", "a ==", "(a", "a b", "a[0]", "", "lambda: 1", "(" * 500, "a not b"],
)
def test_a_filter_that_is_not_in_the_language_is_refused(source):
    with pytest.raises(ProtocolError, match='"when"'):
        Round(name="B", reviewers=["x"], when=source)


SIGNS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">": operator.gt}
COMPARISONS = st.builds(lambda s, n: (f"x {s} {n}", SIGNS[s](1, n)), st.sampled_from(list(SIGNS)), st.integers(-2, 3))


@given(
    st.recursive(
        COMPARISONS,
        lambda part: (
            st.builds(lambda a: (f"not ({a[0]})", not a[1]), part)
            | st.builds(
                lambda a, b, c: (f"({a[0]}) or ({b[0]}) and ({c[0]})", a[1] or (b[1] and c[1])), part, part, part
            )
        ),
        max_leaves=8,
    )
)
def test_a_filter_means_what_python_would(case):
    assert filters.parse(case[0]).holds({"x": "1"}.get) is case[1]


@given(st.lists(st.sampled_from([*"()[],<=!&|'`.-", "x", "1", "e", " ", "in", "not", "and", "null"])).map("".join))
def test_any_text_is_a_filter_or_a_clear_error(source):
    try:
        parsed = filters.parse(source)
    except ValueError as refused:
        assert "filter" in str(refused)
    else:
        assert parsed.holds(lambda name: [1]) in (True, False)


@pytest.mark.parametrize(
    ("rule", "verdicts"),
    [
        ("unanimous", "unsure unsure unsure exclude"),
        ("majority", "include exclude unsure exclude"),
        ("any-include", "include include include exclude"),
        ("mean", "include exclude unsure exclude"),
    ],
)
def test_verdict_rules(empty, rule, verdicts):
    empty.import_records(studies(4, a=[5, 5, 5, 1], b=[4, 1, 3, 2], c=[2, 1, 1, 2]), keep_duplicates=True)
    empty.run(protocol(*map(column, "abc"), rule=rule))
    assert " ".join(empty.results()["verdict"]) == verdicts


def test_a_vote_maps_on_read_and_a_non_voter_never_sways_the_verdict(project, server):
    def script(call):
        return error(400) if call.model == "notes" else agreeable(call) | {"score": min(call.number, 3)}

    server.script = script
    scorer = llm(server, kind="scoring", task="Fit?", scale=[1, 2, 3], vote={"include": [3], "exclude": [1]})
    project.run(protocol(scorer, llm(server, "notes", kind="text", task="Notes")), limit=3)
    assert list(project.results()["verdict"][:3]) == ["exclude", "unsure", "include"]
    project.set_protocol(protocol(scorer.replace(vote={"include_from": 2, "exclude_below": 2})))
    assert list(project.results()["verdict"][:3]) == ["exclude", "include", "include"]


def test_cheap_first_then_a_judge_of_the_llms(project, server):
    def script(call):
        if call.questions:
            return decided(call, [0.01, 0.3, 0.5, 0.6, 0.9, 0.99][call.number - 1])
        return (
            agreeable(call)
            if call.model == "judge"
            else screening(call, 1 if (call.model, call.number) == ("bob", 3) else 5)
        )

    server.script = script
    jev = Reviewer(name="jev", model="typesafe/jev-latest", api="decision", api_base=server.url)
    two = protocol(jev, llm(server), llm(server, "bob")).with_preset("cheap_first")
    judge = llm(server, "judge", kind="judge", rubric={"sound": {"type": "binary"}})
    last = Round(name="C", reviewers=[judge], when="round-B_alice_evaluation != bob.evaluation", sees=["B"])
    progress = project.run(two.replace(reviewers=[*two.reviewers, judge], rounds=[*two.rounds, last]))
    asked = {name: sorted(c.number for c in server.calls if c.model == name) for name in ("alice", "bob", "judge")}
    assert asked == {"alice": [2, 3, 4], "bob": [2, 3, 4], "judge": [3]} and progress.state == "done"
    assert 'bob: {"criteria"' in server.calls[-1].text + "".join(c.text for c in server.calls if c.model == "judge")
    assert " ".join(project.results()["verdict"]) == "exclude include unsure include include include"


def test_presets_show_each_reviewer_the_right_answers(project, server):
    server.script = lambda call: f"Said by {call.model}."
    writers = protocol(*(llm(server, name, kind="text", task="Discuss.") for name in "abc"))

    def heard(preset):
        project.run(writers.with_preset(preset), limit=1)
        return [turn.messages[1]["content"].count("Said by") for turn in project.transcript(1)]

    assert [heard(name) for name in ("chain", "moderator", "debate")] == [[0, 1, 2], [0, 0, 2], [0, 0, 0, 3, 3, 3]]
    project.run(writers.with_preset("debate", turns=3), limit=1)
    assert [len(turn.replies) for turn in project.transcript(1)] == [1] * 9


@pytest.mark.parametrize(
    ("second", "named"),
    [
        ({"sees": ["C"]}, '"sees"'),
        ({"sees": ["B"]}, '"sees"'),
        ({"when": "alice.score > 1"}, "alice.evaluation"),
        ({"when": "bob.evaluation > 1"}, '"when"'),
        ({"when": "verdict == include"}, '"quotes"'),
        ({"combination": "debate"}, '"combination"'),
        ({"combination": "duel", "sees": ["A"]}, '"combination"'),
    ],
)
def test_bad_rounds_are_refused_before_any_call(project, server, second, named):
    with pytest.raises(ProtocolError) as refused:
        rounds = [Round(name="A", reviewers=["alice"]), Round(name="B", reviewers=["bob"], **second)]
        project.run(protocol(llm(server), llm(server, "bob"), rounds=[*rounds, Round(name="C", reviewers=["bob"])]))
    assert named in str(refused.value) and not server.calls


@pytest.mark.parametrize(
    ("settings", "asked"),
    [
        ({"api_base": "https://models.example/v1", "api_key_env": "OPENAI_API_KEY"}, "send the key in OPENAI_API_KEY"),
        ({"model": "openrouter/x", "api_base": None, "api_key_env": "OTHER_SECRET"}, "OTHER_SECRET to openrouter"),
        ({"model": "bedrock/x", "api_base": "https://models.example"}, "your bedrock credentials"),
        ({"prompt_folder": "/somewhere"}, "read /somewhere"),
        ({"survey": {"file": "/somewhere.csv"}}, "read /somewhere.csv"),
        ({"image_column": "title"}, "read the image files"),
    ],
)
def test_a_protocol_file_needs_consent_for_files_and_keys(project, server, settings, asked):
    received = Protocol.parse_toml(protocol(llm(server, **settings)).to_toml()).replace(title="Edited")
    for use in (project.set_protocol, project.estimate):
        with pytest.raises(ConsentError, match=asked):
            use(received)
    assert project.protocol == Protocol()


def test_consent_is_the_users_and_does_not_travel_with_a_project(project, server, tmp_path, monkeypatch):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "user.txt").write_text("From the folder: ${record}")
    protocol(llm(server, prompt_folder="prompts")).to_toml(tmp_path / "theirs.toml")
    assert "--trust" in command("run", project.path, tmp_path / "theirs.toml", status=2, input="").stderr
    assert not server.calls
    project.run(Protocol.from_toml(tmp_path / "theirs.toml"), trust=True, limit=1)
    assert "From the folder" in server.calls[0].text and project.permissions() == []
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "someone else"))
    theirs = Project(shutil.copy(project.path, tmp_path / "sent.db"))
    with pytest.raises(ConsentError):
        theirs.run()
    with pytest.raises(ConsentError):
        theirs.try_reviewer("alice", 2)
    assert len(server.calls) == 1
