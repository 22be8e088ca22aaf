"""Each way that a provider fails, over real HTTP."""

import json
import sqlite3
import time
from contextlib import closing

import pytest
from scripted import DROP, Http, ScriptedServer, agreeable, completion, error, screening
from support import llm, protocol, studies, until

from workbench.running import caller

ALL_DONE = {"done": 6, "failed": 0, "pending": 0}


def slow(call):
    time.sleep(1.5)
    return agreeable(call)


@pytest.mark.parametrize(
    "fault",
    [
        *(lambda call, status=status: error(status) for status in (408, 429, 500, 502, 503, 529)),
        lambda call: DROP,
        slow,
    ],
    ids=["408", "429", "500", "502", "503", "529", "dropped", "timeout"],
)
def test_a_passing_fault_is_retried_and_every_attempt_is_in_the_ledger(project, server, fault):
    server.script = lambda call: fault(call) if call.number == 3 and call.attempt <= 2 else agreeable(call)
    project.run(protocol(llm(server, timeout=1 if fault is slow else 60)))
    status = project.status()
    assert status["reviews"] == ALL_DONE
    assert status["calls"] == len(server.calls) >= 8


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed(project, server, status):
    limited = error(status, headers={"Retry-After": "1"})
    server.script = lambda call: limited if call.number == 3 and call.attempt == 1 else agreeable(call)
    project.run(protocol(llm(server)))
    first, second = (call.at for call in server.calls if call.number == 3)
    assert second - first >= 1


def test_rate_limiting_lowers_concurrency_and_it_rises_again(empty, server):
    empty.import_records(studies(150), keep_duplicates=True)
    crowding = []

    def script(call):
        crowding.append(server.open)
        return error(429) if 10 < len(crowding) <= 24 else agreeable(call)

    server.script, server.delay = script, 0.15
    assert empty.run(protocol(llm(server, max_concurrent_requests=10))).state == "done"
    assert max(crowding[23:27]) <= 3
    assert max(crowding[70:]) >= 7 and server.most_open <= 10


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (error(401, "Incorrect API key provided"), "API key is right"),
        (error(404, "The model `x` does not exist", "model_not_found"), "model's name"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "Add credit"),
        (error(402, "Payment required"), "Add credit"),
    ],
)
def test_a_fatal_fault_pauses_only_that_reviewer(project, server, reply, cure):
    server.script = lambda call: reply if call.model == "alice" else agreeable(call)
    run = project.run(protocol(llm(server), llm(server, "bob")))
    assert run.state == "incomplete" and cure in run.messages[0]
    assert sum(call.model == "alice" for call in server.calls) == 1
    assert project.status()["reviews"] == {"done": 6, "failed": 0, "pending": 6}


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [
        (completion(None, refusal="I will not."), "refusal", 1),
        (completion("I'm sorry, but I can't help with that."), "refusal", 1),
        (completion("", "content_filter"), "content_filter", 1),
        (error(400, "Filtered by the content management policy", "content_filter"), "content_filter", 1),
        (completion('{"reasoning": "It was', "length"), "cut_off", 1),
        (error(400, "This model's maximum context length is 8192 tokens", "context_length_exceeded"), "too_long", 1),
        (completion("Five out of five"), "invalid_answer", 3),
        (error(400, "Something else"), "bad_request", 1),
        (error(500), "server_error", 5),
        (Http(body={"unexpected": True}), "server_error", 5),
    ],
)
def test_one_records_failure_has_its_reason_and_running_again_retries_it(project, server, reply, cause, calls):
    server.script = lambda call: reply if call.number == 1 else agreeable(call)
    project.run(protocol(llm(server)))
    assert [(entry["cause"], entry["count"]) for entry in project.status()["failures"]] == [(cause, 1)]
    assert project.results()["verdict"].tolist() == ["unsure", *["include"] * 5]
    assert len(server.calls) == 5 + calls
    server.script = agreeable
    project.run()
    assert project.status()["reviews"] == ALL_DONE
    assert len(server.calls) == 6 + calls


def test_wrapped_json_costs_no_second_call(project, server):
    server.script = lambda call: f"Certainly!\n```json\n{json.dumps(screening(call, 4))}\n```\nAnything else?"
    assert project.run(protocol(llm(server))).done == len(server.calls) == 6


@pytest.mark.parametrize("name", ["temperature", "response_format"])
def test_a_rejected_parameter_is_dropped_with_one_warning(project, server, name):
    refusal = error(400, f"Unsupported parameter: '{name}' is not supported with this model.")
    server.script = lambda call: refusal if name in call.body else screening(call, 5)
    run = project.run(protocol(llm(server, model_args={"temperature": 0.2})))
    assert (run.done, len(server.calls), len(run.messages)) == (6, 7, 1)
    assert name in run.messages[0]
    assert server.calls[-1].schema or '"enum": [1, 2, 3, 4, 5]' in server.calls[-1].text


def test_the_token_limit_is_renamed_rather_than_dropped(project, server):
    server.script = lambda call: (
        error(400, "Use max_completion_tokens, not max_tokens") if "max_tokens" in call.body else agreeable(call)
    )
    assert project.run(protocol(llm(server))).done == 6
    assert server.calls[-1].body["max_completion_tokens"]


def test_an_outage_is_ridden_out_without_failing_every_record(empty, server):
    empty.import_records(studies(40), keep_duplicates=True)
    server.script = lambda call: error(503) if 5 < len(server.calls) < 50 else agreeable(call)
    assert empty.run(protocol(llm(server, max_concurrent_requests=3))).state == "done"


def test_a_server_that_stays_down_pauses_the_reviewer(empty, server, monkeypatch):
    monkeypatch.setattr(caller, "OUTAGE_PATIENCE", 1)
    empty.import_records(studies(200), keep_duplicates=True)
    server.script = lambda call: error(503) if call.number > 3 else agreeable(call)
    assert "paused" in empty.run(protocol(llm(server, max_concurrent_requests=3))).messages[0]
    assert empty.status()["reviews"]["pending"] > 150


def test_reviewers_on_one_endpoint_share_its_limits(project, server):
    server.delay = 0.05
    project.run(protocol(llm(server, max_concurrent_requests=2), llm(server, "bob", max_concurrent_requests=2)))
    assert server.most_open == 2


# The first two prepare requests ahead of their turn; the last goes through the OpenAI SDK, and does not.
@pytest.mark.parametrize("provider", ["openai", "hosted_vllm", "custom_openai"])
def test_on_each_route_a_request_has_its_slot_and_its_ledger_row_before_it_is_sent(project, server, provider):
    unrecorded = []

    def script(call):
        arrived = len(server.calls)
        with closing(sqlite3.connect(project.path)) as connection:
            unrecorded.append(arrived - connection.execute("SELECT count(*) FROM calls").fetchone()[0])
        return DROP if call.number == 4 and call.attempt == 1 else agreeable(call)

    server.script, server.delay = script, 0.05
    project.run(protocol(llm(server, model=f"{provider}/alice", max_concurrent_requests=2)))
    assert project.status()["reviews"] == ALL_DONE
    assert project.status()["calls"] == len(server.calls) == 7
    assert max(unrecorded) <= 0 and server.most_open <= 2


def test_the_wait_for_a_turn_does_not_count_against_the_timeout(project, server):
    project.run(protocol(llm(server, timeout=1, requests_per_minute=25, max_concurrent_requests=1)), limit=3)
    assert project.status()["calls"] == project.status()["reviews"]["done"] == 3


def test_an_openai_organization_is_still_sent(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORGANIZATION", "org-ours")
    project.run(protocol(llm(server)), limit=1)
    assert "org-ours" in server.calls[0].headers.values()


@pytest.mark.parametrize("limit", ["requests_per_minute", "tokens_per_minute"])
def test_limits_a_minute_pace_the_requests(project, server, limit):
    usage = {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000}
    server.script = lambda call: completion(json.dumps(agreeable(call)), usage=usage)
    start = time.monotonic()
    project.run(protocol(llm(server, **{limit: 300 if limit.startswith("requests") else 300_000}), llm(server, "bob")))
    assert server.calls[-1].at - start >= 10 * 0.2


def test_a_record_moves_on_without_waiting_for_the_others(project, server):
    other = ScriptedServer()

    def script(call):
        for _ in range(2000):
            if call.number != 6 or other.calls:
                return agreeable(call)
            time.sleep(0.01)
        return error(400, "The second round never began")

    server.script = script
    rounds = [{"name": "A", "reviewers": ["alice"]}, {"name": "B", "reviewers": ["bob"], "sees": ["A"]}]
    assert project.run(protocol(llm(server), llm(other, "bob"), rounds=rounds)).state == "done"
    other.stop()


def test_no_key_reaches_the_file_an_error_a_log_or_an_export(project, server, monkeypatch, tmp_path, capfd, caplog):
    key = "plainSecretValue0123456789"
    monkeypatch.setenv("MY_KEY", key)
    echoes = {2: error(400, f"Bad request for {key}"), 3: f"Not JSON, but {key}", 6: error(401, f"Wrong key {key}")}
    server.script = lambda call: echoes.get(call.number) or agreeable(call)
    run = project.run(protocol(llm(server, api_key_env="MY_KEY", max_concurrent_requests=1)))
    project.export(tmp_path / "out.csv")
    assert server.calls[0].headers["authorization"] == f"Bearer {key}"
    assert "[key]" in run.messages[0]
    assert key not in f"{run} {project.status()} {capfd.readouterr()} {caplog.text}"
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_a_first_record_that_hangs_holds_up_no_other(project, server):
    def script(call):
        until(lambda: call.number != 1 or len(server.calls) == 6)
        return agreeable(call)

    server.script = script
    assert project.run(protocol(llm(server))).done == len(server.calls) == 6
