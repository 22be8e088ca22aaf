import json

import pytest
from scripted import agreeable, completion, screening
from support import CRITERIA, command, llm, protocol, studies

from workbench import ProtocolError
from workbench.reviewing import prompting


def charged(server):
    return sum(call.usage["prompt_tokens"] + 2 * call.usage["completion_tokens"] for call in server.calls) / 1e6


@pytest.mark.parametrize("hidden_tokens", [0, 20_000])
def test_a_budget_is_never_passed_at_concurrency_50_and_is_used_up(empty, server, hidden_tokens):
    def dearest(call):
        usage = {"prompt_tokens": len(call.text) // 3 + hidden_tokens, "completion_tokens": call.body["max_tokens"]}
        return completion(json.dumps(agreeable(call)), usage=usage | {"total_tokens": sum(usage.values())})

    empty.import_records(studies(300), keep_duplicates=True)
    server.script, server.delay = dearest, 0.1
    run = empty.run(protocol(llm(server, max_concurrent_requests=50)), budget=0.4)
    assert 0.4 - 2 * charged(server) / len(server.calls) < charged(server) <= 0.4
    assert run.cost_usd == pytest.approx(charged(server))
    assert run.state == "incomplete" and "budget" in run.messages[0]
    assert empty.status()["reviews"]["failed"] == 0


def test_a_budget_needs_a_price_and_a_free_model_fits_any(project, server):
    with pytest.raises(ProtocolError, match="declare it free"):
        project.run(protocol(llm(server, price=None)), budget=5)
    assert project.run(protocol(llm(server)), budget=0).done == len(server.calls) == 0
    assert project.run(protocol(llm(server, price={"input": 0, "output": 0})), budget=0).state == "done"


def test_cached_and_reasoning_tokens_are_in_the_ledger_at_list_price(project, server):
    usage = {"prompt_tokens": 2000, "completion_tokens": 100, "total_tokens": 2100}
    usage |= {"prompt_tokens_details": {"cached_tokens": 1000}, "completion_tokens_details": {"reasoning_tokens": 40}}
    server.script = lambda call: completion(json.dumps(agreeable(call)), usage=usage)
    project.run(protocol(llm(server, model="openai/gpt-4o-mini", price=None)))
    [spent] = project.spending()
    assert (spent.cached_tokens, spent.reasoning_tokens) == (6000, 240)
    assert spent.cost_usd == pytest.approx(6 * (1000 * 0.15 + 1000 * 0.075 + 100 * 0.6) / 1e6)
    assert len({call.body["messages"][0]["content"] for call in server.calls}) == 1


def test_nothing_is_bought_twice(project, server, monkeypatch):
    def calls_for(*reviewers, **settings):
        before = len(server.calls)
        project.run(protocol(*reviewers, **settings))
        return len(server.calls) - before

    alice = llm(server)
    monkeypatch.setenv("OTHER_KEY", "another")
    assert calls_for(alice) == 6
    assert calls_for(alice) == 0
    limits = {"max_concurrent_requests": 2, "model_args": {"max_tokens": 500}, "requests_per_minute": 9000}
    assert calls_for(alice.replace(price={"input": 9, "output": 9}, api_key_env="OTHER_KEY", **limits)) == 0
    assert calls_for(alice, llm(server, "bob")) == 6
    assert calls_for(alice, criteria=CRITERIA.replace(exclude=["A review"])) == 6
    assert calls_for(alice) == 0
    upgraded = {name: f"Reworded. {text}" for name, text in prompting.our_prompts().items()}
    monkeypatch.setattr(prompting, "our_prompts", lambda: upgraded)
    project.import_records(studies(2, first=7))
    assert calls_for(alice) == 2


def test_the_estimate_holds_the_cost_and_a_pilot_sharpens_it(empty, server):
    empty.import_records(studies(60), keep_duplicates=True)
    [rough] = empty.estimate(protocol(llm(server)))
    assert rough.calls == (60, 60) and not server.calls and not empty.protocol.reviewers
    empty.run(protocol(llm(server)), pilot=10)
    piloted = charged(server)
    [sharp] = empty.estimate()
    assert sharp.calls == (50, 50) and {call.number for call in server.calls} != set(range(1, 11))
    empty.run()
    assert rough.cost_usd[0] <= charged(server) <= rough.cost_usd[1]
    assert sharp.cost_usd[0] <= charged(server) - piloted <= sharp.cost_usd[1]
    assert sharp.cost_usd[1] / sharp.cost_usd[0] < 1.3 < rough.cost_usd[1] / rough.cost_usd[0]


def test_a_later_round_is_a_range_and_no_price_is_not_zero(project, server):
    rounds = [{"name": "A", "reviewers": ["alice"]}, {"name": "B", "reviewers": ["bob"], "when": "unsure"}]
    _, bob = project.estimate(protocol(llm(server), llm(server, "bob", price=None), rounds=rounds))
    assert (bob.calls, bob.cost_usd) == ((0, 6), None)


def test_a_criteria_edit_says_what_is_out_of_date_and_then_what_changed(project, server):
    server.script = lambda call: screening(call, 1 if "A pilot" in call.text and call.number == 5 else 5)
    project.run(protocol(llm(server)))
    project.decide(2, "include", by="me")
    project.set_protocol(protocol(llm(server), criteria=CRITERIA.replace(exclude=["A pilot"])))
    assert project.estimate()[0].out_of_date == 6
    project.run()
    project.decide(3, "include", by="me")
    assert command("changes", project.path, "--json") == {
        "verdicts": [{"record_id": 5, "before": "include", "after": "exclude"}],
        "decisions": [{"record_id": 2, "verdict": "include", "person": "me"}],
    }
