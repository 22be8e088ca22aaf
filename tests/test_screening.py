import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import create_model
from scripted import screening
from support import llm, protocol, studies

from workbench import ProtocolError, Reviewer, Round
from workbench.reviewing import schemas

ANSWER = create_model("answer", evaluation=(schemas.on_scale(range(1, 6)), ...), reasoning=(str, ...))


def test_a_request_holds_the_record_and_schema_but_no_label_or_stray_key(empty, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-meant-for-another-host")
    empty.import_records(studies(1, abstract=[None], label_included=["GOLD"], title=["Costs ${record} {x} 1"]))
    empty.run(protocol(llm(server, persona="a nurse", model_args={"temperature": 0})))
    [call] = server.calls
    assert call.title == "Costs ${record} {x} 1"
    assert "GOLD" not in call.text and "nan" not in call.text.split()
    assert "a nurse" in call.body["messages"][0]["content"]
    assert call.schema["properties"]["evaluation"]["enum"] == [1, 2, 3, 4, 5]
    assert call.body["temperature"] == 0 and call.body["max_tokens"]
    assert "another-host" not in str(call.headers)


def test_an_invalid_answer_is_retried_and_then_fails_alone(project, server):
    server.script = lambda c: screening(c, 17 if c.number == 2 or (c.number == 3 and c.attempt == 1) else 5)
    assert project.run(protocol(llm(server))).state == "incomplete"
    results, status = project.results(), project.status()
    assert results["verdict"].tolist() == ["include", "unsure", *["include"] * 4]
    assert results["round-A_alice_evaluation"].isna().tolist() == [False, True, *[False] * 4]
    assert status["reviews"] == {"done": 5, "failed": 1, "pending": 0}
    assert status["calls"] == len(server.calls) == 9
    assert "not 17" in server.calls[-1].body["messages"][-1]["content"]
    spent = sum(call.usage["prompt_tokens"] + 2 * call.usage["completion_tokens"] for call in server.calls)
    assert status["cost_usd"] == pytest.approx(spent / 1e6)


def test_a_tie_breaker_reads_only_disagreements_and_sees_the_answers(project, server):
    server.script = lambda c: screening(c, 1 if c.model != "alice" and c.number == 4 else 5)
    rounds = [
        Round(name="A", reviewers=["alice", "bob"]),
        Round(name="B", reviewers=["carol"], when="disagreement", sees=["A"]),
    ]
    run = project.run(protocol(*(llm(server, name) for name in ("alice", "bob", "carol")), rounds=rounds))
    [call] = [call for call in server.calls if call.model == "carol"]
    assert call.number == 4 and "alice: {" in call.text and "bob: {" in call.text
    assert (run.done, run.total) == (13, 13)
    assert project.results()["verdict"][3] == "exclude"


def test_unknown_cost_is_counted_apart_until_there_is_a_price(project, server):
    project.run(protocol(llm(server, price=None)))
    assert project.status()["unpriced_calls"] == 6
    project.set_protocol(protocol(llm(server)))
    assert project.status()["unpriced_calls"] == 0 < project.status()["cost_usd"]


@pytest.mark.parametrize(("model", "message"), [("openai/gpt-4o-mini", "OPENAI_API_KEY"), ("wizard", "provider/model")])
def test_a_missing_key_or_unknown_model_is_refused_before_any_call(project, model, message):
    with pytest.raises(ProtocolError, match=message):
        project.run(protocol(Reviewer(name="a", model=model)))
    assert project.progress() is None


@given(
    st.integers(1, 5),
    st.text(),
    st.sampled_from(["{}", "```json\n{}\n```", "Here {{it}} is: {} Bye", "<think>{{}}</think>{}"]),
)
def test_a_wrapped_answer_is_read(score, reasoning, wrapper):
    answer = {"evaluation": score, "reasoning": reasoning}
    assert schemas.parse(wrapper.format(json.dumps(answer)), ANSWER) == answer


@pytest.mark.parametrize("score", ["0", "6", "2.5", "true", "null", '"high"', '1, "reasoning": ""} {"evaluation": 5'])
def test_a_score_off_the_scale_or_in_two_minds_is_invalid(score):
    with pytest.raises(schemas.InvalidAnswer):
        schemas.parse(f'{{"evaluation": {score}, "reasoning": ""}}', ANSWER)
