"""Each kind of reviewer and each option, over HTTP."""

import asyncio
import json

import pytest
from PIL import Image
from pydantic import BaseModel
from scripted import agreeable, completion, error, fill
from support import CRITERIA, command, llm, protocol, studies

import workbench
from workbench import InputError, Project, Protocol, ProtocolError, Reviewer, Round
from workbench.project import queries

SCORING = {"kind": "scoring", "task": "How large is it?", "scale": [1, 2, 3]}
RUBRIC = {"clear": {"scale": [1, 2, 3]}, "sound": {"type": "binary"}, "fit": {"type": "continuous", "scale": [0, 10]}}


def outputs(project, name="alice", record=0):
    row = project.results().iloc[record]
    return {key.removeprefix(f"round-A_{name}_"): row[key] for key in row.index if key.startswith(f"round-A_{name}_")}


@pytest.mark.parametrize(
    ("settings", "bad"),
    [
        (SCORING, {"score": 4}),
        (SCORING, {"score": 1.5}),
        (SCORING, {"score": True}),
        (SCORING, {"certainty": 750}),
        (SCORING | {"scale": ["low", "high"]}, {"score": "medium"}),
        ({"kind": "classifier", "labels": ["a", "b"]}, {"label": "c"}),
        ({"kind": "classifier", "labels": ["a", "b"], "multiple": True}, {"labels": ["a", "c"]}),
        ({"kind": "judge", "rubric": RUBRIC}, {"fit": {"rationale": "", "score": 10.5}}),
        ({"kind": "judge", "rubric": RUBRIC}, {"clear": {"rationale": "", "score": 0}}),
        ({"kind": "abstraction", "fields": {"n": int}}, {"n": {"quote": "", "value": "many"}}),
    ],
)
def test_an_answer_off_its_scale_is_never_stored(project, server, settings, bad):
    server.script = lambda call: fill(call.schema, call.title) | (bad if call.number == 1 else {})
    project.run(protocol(llm(server, max_retries=1, **settings)), limit=2)
    assert project.status()["reviews"] == {"done": 1, "failed": 1, "pending": 4}
    assert [turn.answer for turn in project.transcript(1)] == [None]
    assert server.attempts["alice", "Study 1 of walking practice"] == 2
    assert project.results().filter(like="round-").iloc[0].isna().all()


def test_scoring_states_its_scale_and_needs_no_criteria(project, server):
    scale = {0.5: "small", 1: "", 2.5: "large"}
    project.run(Protocol(reviewers=[llm(server, **SCORING | {"scale": scale}, rules="Round down.")]))
    call = server.calls[0]
    assert call.schema["properties"]["score"]["enum"] == [0.5, 1, 2.5]
    assert all(text in call.text for text in ("- 0.5: small", "Round down.", "How large is it?"))
    assert outputs(project) == {"score": 0.5, "certainty": 100, "reasoning": "Scripted reasoning."}
    assert project.status()["verdicts"]["pending"] == 6  # it has no vote


def test_abstraction_keeps_null_and_withholds_what_it_cannot_prove(project, server):
    server.script = lambda call: {
        "sample size": {"quote": "we randomised 21 adults", "value": 21},
        "schema": {"quote": "", "value": "Not stated"},
        "country": {"quote": "The trial ran in northern Spain", "value": "Spain"},
    }
    reviewer = llm(server, kind="abstraction", fields={"sample size": "int", "schema": "text", "country": str})
    project.run(protocol(reviewer), limit=1)
    found = outputs(project)
    assert (found["sample size"], found["sample size_quote"]) == (21, "We randomised 21 adults")
    assert found["schema_check"] == "not stated" and found["country_check"] == "unverified: the model said Spain"
    assert queries.board(project).states[1].panel.votes[0].values == {
        "sample size": 21,
        "schema": None,
        "country": None,
    }
    project.set_protocol(protocol(reviewer, gates={"unverified_quote": False}))
    assert outputs(project)["country"] == "Spain" and len(server.calls) == 1


def test_prose_that_is_cut_off_or_empty_is_a_failure(project, server):
    replies = {1: completion("Half a sen", "length"), 2: completion(""), 3: "<think>hm</think>Whole."}
    server.script = lambda call: replies[call.number]
    project.run(protocol(llm(server, kind="text", task="Summarise.")), limit=3)
    assert {failure["cause"] for failure in project.status()["failures"]} == {"cut_off", "invalid_answer"}
    assert outputs(project, record=2) == {"text": "Whole."} and server.calls[0].schema is None


class Pico(BaseModel):
    population: str
    size: int


def test_python_code_is_stored_by_name_and_must_be_supplied(project, server, tmp_path):
    def registry(record):
        return f"Registered as R{record.id}."

    project.run(protocol(llm(server, task="PICO of ${title}", answer_model=Pico, context=registry)), limit=1)
    assert server.calls[0].body["messages"][1]["content"].startswith("PICO of Study 1 of walking practice\n\n<context>")
    assert "Registered as R1." in project.transcript(1)[0].messages[1]["content"]
    assert "project.run(code=[Pico])" in command("run", project.path, status=2).stderr
    moved = Project(project.path.rename(tmp_path / "moved.db"))
    assert outputs(moved) == {"population": "Scripted reasoning.", "size": 1}
    with pytest.raises(ProtocolError, match="registry@1"):
        moved.run(code=[Pico])
    assert moved.run(code=[Pico, registry]).done == 5 and len(server.calls) == 6


def test_a_failing_context_function_fails_its_record_only(project, server):
    async def lookup(record):
        await asyncio.sleep(0)
        return str(1 / (record.id - 2))

    project.run(protocol(llm(server, context=lookup)))
    assert [(entry["cause"], entry["count"]) for entry in project.status()["failures"]] == [("user_code", 1)]
    assert len(server.calls) == 5


def test_a_failing_hook_loses_no_review(project, server):
    seen = []

    def start(record):
        record.abstract = "Tampered with."
        raise SystemExit

    async def finish(record, answer):
        seen.append(answer.pop("evaluation"))
        raise RuntimeError

    server.script = lambda call: error(400) if call.number == 2 else agreeable(call)
    hooks = {"on_start": start, "on_finish": finish, "on_error": lambda record, error: seen.append(error.cause)}
    progress = project.run(protocol(llm(server, **hooks)))
    assert (progress.done, progress.failed, len(progress.messages)) == (5, 1, 2)
    assert sorted(map(str, seen)) == ["5"] * 5 + ["bad_request"]
    assert outputs(project)["evaluation"] == 5 and not any("Tampered" in call.text for call in server.calls)


def test_chosen_columns_images_and_hostile_text(empty, server, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    (tmp_path / "secret.png").write_text("not an image")
    hostile = "${record} ${context} {0} $5 {title} \\1"
    figures = [str(tmp_path / "a.png"), str(tmp_path / "secret.png")]
    empty.import_records(studies(2, notes=[hostile] * 2, gold=["GOLD"] * 2, figure=figures), keep_duplicates=True)
    reviewer = llm(server, inputs=["title", "notes"], context_column="notes", image_column="figure")
    empty.run(protocol(reviewer), budget=1)
    [call] = server.calls
    text, image = call.body["messages"][1]["content"]
    assert text["text"].count(hostile) == 2 and "GOLD" not in call.text and "randomised 21" not in call.text
    assert image["image_url"]["url"].startswith("data:image/png;base64,")
    assert empty.status()["failures"][0]["cause"] == "bad_image"


def test_reasoning_and_thinking(project, server):
    reviewers = [llm(server, way, reasoning=way) for way in ("none", "brief", "step_by_step")]
    project.run(protocol(*reviewers, llm(server, "gpt-5", thinking="low")), limit=1)
    sent = {call.model: call for call in server.calls}
    assert {name: list(sent[name].schema["properties"]) for name in ("none", "brief", "step_by_step")} == {
        "none": ["criteria", "evaluation"],
        "brief": ["criteria", "reasoning", "evaluation"],
        "step_by_step": ["reasoning", "criteria", "evaluation"],
    }
    assert sent["gpt-5"].body["reasoning_effort"] == "low"


def test_examples_come_from_people_and_are_left_out_of_evaluation(project, server):
    with pytest.raises(InputError, match="Decide some first"):
        project.examples()
    for record_id in range(1, 7):
        project.decide(record_id, "include" if record_id < 3 else "exclude", by="A")
    examples = project.examples(2)
    assert sorted(example.answer for example in examples) == ["exclude", "include"]
    project.run(protocol(llm(server, examples=examples)))
    assert all(example.text in server.calls[0].body["messages"][0]["content"] for example in examples)
    result = project.evaluate()
    assert (result["labelled"], result["includes"], result["left_out"]["example"]) == (4, 1, 2)


def test_prompts_resolve_as_override_then_folder_then_ours(project, server, tmp_path):
    folder = tmp_path / "prompts"
    folder.mkdir()
    (folder / "screening.system.md").write_text("Folder: ${inclusion}")
    (folder / "user.txt").write_text("Folder: ${record}")
    reviewer = llm(server, prompts={"user": "Mine: ${title}"}, instructions="Be kind.", context="Extra")
    project.run(protocol(reviewer, prompt_folder=folder), limit=1)
    sent = server.calls[0].body["messages"]
    assert sent == project.preview("alice", 1) == project.transcript(1)[0].messages
    assert sent[0]["content"].startswith("Folder: inclusion_1") and sent[0]["content"].endswith("Be kind.")
    assert sent[1]["content"] == "Mine: Study 1 of walking practice\n\n<context>\nExtra\n</context>"
    (folder / "screening.system.md").write_text("Edited: ${inclusion}")
    assert project.estimate()[0].reviewer == "alice" and project.run().done == 6
    (folder / "repair.txt").write_text("${oops}")
    with pytest.raises(ProtocolError, match=r"repair\.txt holds an unknown placeholder, \$\{oops\}"):
        project.run()


def test_a_role_is_shared_and_a_reviewers_own_settings_win(project, server):
    role = {"model": "openai/shared", "api_base": server.url, "model_args": {"temperature": 0, "seed": 1}}
    reviewers = [Reviewer(name="a", role="r"), Reviewer(name="b", role="r", model_args={"seed": 2})]
    made = protocol(*reviewers, roles={"r": role})
    assert Protocol.parse_toml(made.to_toml()) == made
    project.run(made, limit=1)
    assert sorted((c.model, c.body["temperature"], c.body["seed"]) for c in server.calls) == [
        ("shared", 0, 1),
        ("shared", 0, 2),
    ]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"prompts": {"user": "${recrod}"}}, "recrod"),
        ({"prompts": {"sytem": ""}}, "sytem"),
        ({"task": "Read ${gold}"}, '"task"'),
        ({"persona": "x", "persona_template": "No placeholder here"}, "persona_template"),
        ({"persona": "x", "persona_template": "nameless"}, "persona_template"),
        ({"combination": "Think again."}, "previous_responses"),
        ({"persona": "x", "system": "y"}, '"system" and "persona"'),
        ({"scale": [1, 2]}, '"scale" needs kind'),
        ({"kind": "scoring", "scale": [1, 2]}, '"task"'),
        (SCORING | {"scale": [1, 1]}, "scale"),
        (SCORING | {"vote": {"include": [7]}}, '"vote" names 7'),
        ({"kind": "abstraction", "fields": {"n": "date"}}, "fields"),
        ({"kind": "abstraction", "fields": {"n": "int", "n_quote": "text"}}, "n_quote"),
        ({"inputs": ["title", "nowhere"]}, '"inputs"'),
        ({"context_column": "nowhere"}, '"context_column"'),
        ({"model": "", "api_base": None, "role": "nobody"}, '"role"'),
        ({"thinking": "low", "model_args": {"reasoning_effort": "high"}}, '"thinking"'),
        ({"prompt_folder": "/no/such/folder"}, '"prompt_folder"'),
    ],
)
def test_bad_settings_are_refused_by_name_before_any_call(project, server, settings, named):
    with pytest.raises(ProtocolError) as refused:
        project.run(protocol(llm(server, **settings)))
    assert named in str(refused.value) and not server.calls and project.progress() is None


def test_plain_strings_need_no_project(server):
    server.script = lambda call: error(400) if "bad" in call.text else agreeable(call)
    texts = ["same <b>text</b> {x}", "same <b>text</b> {x}", "a bad one", "=1+1"]
    results = workbench.review(llm(server, **SCORING), texts)
    assert [result.answer and result.answer["score"] for result in results] == [1, 1, None, 1]
    assert "rejected" in results[2].error and results[0].cost_usd > 0
    assert all(text in result.transcript[0].messages[1]["content"] for text, result in zip(texts, results, strict=True))
    alone = llm(server, kind="text", task="Say hello", system="")
    said = asyncio.run(workbench.areview(alone, previous_responses="Hi."))
    [message] = server.calls[-1].body["messages"]
    assert message["content"].startswith("Say hello") and "Hi." in message["content"] and said.answer["text"]
    assert workbench.review(llm(server), "A trial", criteria=CRITERIA).verdict == "include"


def test_a_reviewers_own_task_beats_its_rounds(project, server):
    reviewers = [llm(server, "own", kind="text", task="MINE"), llm(server, "none", kind="text", instructions="Terse")]
    rounds = [Round(name="A", reviewers=reviewers, task="THEIRS", instructions="Wordy")]
    project.run(protocol(*reviewers, rounds=rounds), limit=1)
    words = {call.model: [w for w in ("MINE", "THEIRS", "Terse", "Wordy") if w in call.text] for call in server.calls}
    assert words == {"own": ["MINE", "Wordy"], "none": ["THEIRS", "Terse"]}
    turns = command("transcript", project.path, 1, "--json")["turns"]
    assert "MINE" in json.dumps(turns[0]["messages"]) and turns[0]["replies"] and turns[0]["cost_usd"] > 0
