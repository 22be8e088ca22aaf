import pytest
from pydantic import BaseModel

from workbench.components import line_lists, protocol_edits, reviewer_form, role_forms, round_forms, stage_forms
from workbench.components.reviewer_fields import FIELDS
from workbench.components.reviewer_form import reviewer_of, values_of
from workbench.errors import ProtocolError
from workbench.protocol import Criteria, Protocol, Reviewer, Role, Round
from workbench.protocol.agent import Agent, PassageSearch

CHAT = {"model": "openai/x"}
DECISION = {"model": "typesafe/jev-latest", "api": "decision"}
AWKWARD = {"ratio: high": "two\nlines", '"quoted"': " padded ", "- dash": "a: b", "1": "", "a, b": "${x} $5"}
AGENT = {
    **dict.fromkeys(("compact", "split", "hints", "calendar", "verify", "may_read"), False),
    **dict.fromkeys(("inline", "use_notes", "gatherers", "signatures_first", "metadata_only"), True),
    **dict.fromkeys(("max_steps", "keep_results", "max_claims", "gatherer_steps", "judge_steps"), 7),
    "at_limit": "tool",
    "fallback_tool": "timeline",
    "fallback_arguments": {},
    "token_budget": 5000,
    "document_tools": ["timeline", "read_document"],
    "blocked_input": ["a b", "c"],
    "blocked_output": ["d"],
    "roles": {"verify": "fast"},
    "search": {"semantic": False, "embedding_model": "/m", "passage_size": 300, "results": 2, "candidates": 9}
    | {"synonyms": [["stroke", "CVA"], ["1,2-diol", "glycol"]], "rerank": True, "reranker": "/r"},
}
SETTABLE = [
    CHAT,
    {"model": "local/semantic", "model_folder": "/models"},
    {"kind": "column", "column": "old", "column_values": "scores", "vote": {"include_from": 3}},
    {"model": "openai/openai/gpt-oss", "api_base": "http://127.0.0.1:1/v1", "api_key_env": "MY_KEY", "evidence": False},
    {"model": "bedrock/x", "model_args": {"temperature": 0, "max_tokens": 9, "seed": 1}, "thinking": 4000},
    CHAT | {"price": {"input": 1, "output": 2, "cached_input": 0.5}, "thinking": "low", "max_retries": 0, "timeout": 5},
    CHAT | {"max_concurrent_requests": 3, "requests_per_minute": 60, "tokens_per_minute": 1e5, "reasoning": "none"},
    CHAT | {"kind": "scoring", "task": "Rate\nit", "scale": {0: "none: at all", 0.5: "half"}, "rules": "Be strict"},
    CHAT | {"kind": "scoring", "task": "Rate", "scale": ["2", "3", "high"], "vote": {"include": ["2"]}},
    CHAT | {"kind": "classifier", "labels": AWKWARD, "multiple": True, "vote": {"include": ["a, b"]}},
    CHAT
    | {
        "kind": "abstraction",
        "fields": {"n": {"type": "int", "description": "People"}, "arm": {"type": "choice", "options": AWKWARD}},
        "vote": {"output": "n", "include_from": 50, "exclude_below": 10.5},
    },
    CHAT
    | {
        "kind": "judge",
        "rubric": {
            "sound": {"type": "binary"},
            "clear": {"scale": ["poor", "good"], "description": "Is it clear?"},
            "depth": {"type": "continuous", "scale": [-0.5, 10]},
            "plain": {},
        },
        "inputs": [],
        "vote": {"include": [True], "exclude": [False]},
        "combination": "moderator",
    },
    CHAT | {"kind": "text", "task": "Summarise ${title}", "system": "", "inputs": ["title", "notes"]},
    CHAT | {"system": "You screen.", "instructions": "Be brief.", "combination": "See:\n${previous_responses}"},
    CHAT | {"persona": "clinician", "persona_template": "critical", "reasoning": "step_by_step"},
    CHAT | {"persona": "a nurse", "persona_template": "You are ${persona}.", "prompt_folder": "/prompts"},
    CHAT
    | {
        "survey": {"file": "s.csv", "mapping": "m.toml", "ideology": "moderate", "filter": "age > 1", "seed": 2**62 + 1}
    },
    CHAT | {"survey": {"file": "s.csv", "seed": 0}, "prompts": {"system": "Screen.", "persona.mine": "${persona}"}},
    CHAT | {"examples": ["Plain", {"text": "A\nB", "answer": "include", "source": "abc"}], "input_description": "it"},
    CHAT | {"image_column": "figure", "context": "Since 2020", "context_column": "notes"},
    DECISION | {"vote": {"output": "include_probability", "exclude_below": 0.1, "include_from": 0.9}},
    DECISION
    | {"kind": "questions", "questions": {"a": "Blind?", "b": {"text": "?", "type": "scale", "options": ["x", "y"]}}},
    {"model": "openrouter/~typesafe/jev-latest", "api": "decision", "kind": "scoring", "scale": [1, 2], "task": "Rate"},
    {
        "model": "openai/gpt-6-luna",
        "api": "decision",
        "kind": "questions",
        "questions": {"a": {"text": "?", "options": {"true": "so"}}},
    },
    {"model": "mine", "api": "decision", "api_base": "http://127.0.0.1:1"},
    {"role": "fast", "model_args": {"temperature": 1}, "max_concurrent_requests": 2},
    CHAT | {"kind": "evidence", "summary": True, "agent": {"at_limit": "message", "fallback_message": "Too long"}},
    CHAT | {"kind": "evidence", "questions": {"blind": {"text": "Blind?", "notes": "Assessors"}}, "agent": AGENT},
    CHAT | {"kind": "abstraction", "fields": {"n": "int"}, "full_text": True, "agent": {"inline": False}},
]


class Answer(BaseModel):
    blinded: bool


def noted(*arguments):
    return "A note"


KEPT = [
    CHAT | {"answer_model": Answer, "task": "Answer", "context": noted, "on_start": noted, "on_error": noted},
    CHAT | {"kind": "scoring", "task": "Rate", "scale": {1: "", 2: "top"}, "evidence": False},
    {"model": "openai/openai/x", "inputs": ["title", "abstract", "year", "language", "publication_type"]},
    {"model": "azure/x", "model_args": {"temperature": "warm"}},
    {"model": "local/keywords", "persona": "unused", "timeout": 3},
    {"model": "other/x", "api": "decision", "reasoning": "none"},
    CHAT | {"kind": "evidence", "agent": {"input_guardrails": [noted], "use_notes": True}},
]


def named(*names, **settings):
    return Protocol(reviewers=[Reviewer(name=name, **CHAT) for name in names], **settings)


def saved(form, protocol, **typed):
    return form.applied(protocol, form.values | typed)


@pytest.mark.parametrize("settings", SETTABLE + KEPT)
def test_saving_the_form_untouched_changes_nothing(settings):
    reviewer = Reviewer(name="a", **settings)
    again = reviewer_of(values_of(reviewer), reviewer)
    assert again == reviewer and again.settings() == reviewer.settings()
    renamed = reviewer_of(values_of(reviewer) | {"name": "b"}, reviewer)
    assert renamed == reviewer.replace(name="b")
    assert [code.target for _, code in renamed.code] == [code.target for _, code in reviewer.code]


@pytest.mark.parametrize("settings", SETTABLE)
def test_the_fields_alone_can_say_it(settings):
    reviewer = Reviewer(name="a", **settings)
    assert reviewer_of(values_of(reviewer), None) == reviewer


def test_those_cases_cover_every_setting_that_is_not_python():
    covered = {key for settings in SETTABLE for key in Reviewer(name="a", **settings).settings()}
    python = {"answer_model", "answer_keys", "context_function", "on_start", "on_finish", "on_error", "tools"}
    assert Reviewer.model_fields.keys() - covered == python
    checks = {"input_guardrails", "output_guardrails", "context_checks"}
    assert Agent.model_fields.keys() - AGENT.keys() == {"fallback_message", *checks}
    assert PassageSearch.model_fields.keys() == AGENT["search"].keys()


def test_a_new_reviewer_sees_few_fields_and_a_decision_model_none_that_it_refuses():
    values = values_of(None)
    first = [field.key for field in FIELDS if field.applies(values) and not field.group_for(values)]
    assert first == ["name", "provider", "model", "key", "kind"]
    chat = Reviewer(name="a", persona="patient", examples=["x"], thinking="low", instructions="Be brief", **CHAT)
    changed = reviewer_of(values_of(chat) | {"provider": "Decision model: TypeSafe", "model": ""}, chat)
    assert changed == Reviewer(name="a", **DECISION)


def test_changing_the_kind_drops_what_the_old_one_needed():
    custom = Reviewer(name="a", **KEPT[0])
    assert "on_start (noted@1)" in reviewer_form.form(Protocol(), (), custom).notes(values_of(custom))["name"]
    scoring = reviewer_of(values_of(custom) | {"kind": "scoring", "scale": "0 to 2"}, custom)
    assert scoring.scale == (0, 1, 2) and dict(scoring.code).keys() == {"context_function", "on_start", "on_error"}


def test_lists_are_read_forgivingly():
    assert line_lists.read_scale("1-3") == line_lists.read_scale(" 1, 2,3 ") == ([1, 2, 3], {})
    assert line_lists.read_scale("1: poor, very\n\n2.0: good") == ([1, 2], {"1": "poor, very", "2": "good"})
    assert line_lists.read_options("- trial:\n- 1:1 design: equal arms") == {"trial": "", "1:1 design": "equal arms"}
    with pytest.raises(ProtocolError, match="twice"):
        line_lists.read_options("a\na")


def test_a_tie_breaker_survives_edits_to_the_panel():
    protocol = named("a", "b", "c")
    protocol = saved(round_forms.preset_form(protocol), protocol, preset="tie_breaker")
    protocol = protocol_edits.with_reviewer(protocol, Reviewer(name="d", **CHAT), "c")
    assert protocol.rounds[1] == Round(name="B", reviewers=["d"], when="disagreement", sees=["A"])
    alone = protocol_edits.without_reviewer(protocol_edits.without_reviewer(protocol, "a"), "b")
    assert alone.rounds == (Round(name="B", reviewers=["d"]),)


def test_the_band_goes_to_the_decision_model():
    protocol = Protocol(reviewers=[Reviewer(name="llm", **CHAT), Reviewer(name="cheap", **DECISION)])
    typed = {"preset": "cheap_first", "order": ["cheap", "llm"], "low": "0.2"}
    vote = saved(round_forms.preset_form(protocol), protocol, **typed).reviewer("cheap").vote
    assert (vote.exclude_below, vote.include_from) == (0.2, 0.9)


def test_filters_follow_a_rename_and_refuse_a_removal():
    protocol = named("a", "b", "c")
    form = round_forms.round_form(protocol, None)
    assert "a.evaluation" in form.notes(form.values)["filter"]
    when = 'a.evaluation > 3 and A.b.verdict != "a.evaluation"'
    protocol = saved(form, protocol, reviewers=["c"], when="filter", filter=when, sees=["A"], combination_name="chain")
    assert [round_.reviewers for round_ in protocol.rounds] == [("a", "b"), ("c",)]
    assert all(saved(round_forms.round_form(protocol, each), protocol) == protocol for each in protocol.rounds)

    protocol = protocol_edits.with_reviewer(protocol, Reviewer(name="new a", **CHAT), "a")
    protocol = saved(round_forms.round_form(protocol, protocol.rounds[0]), protocol, name="First")
    assert protocol.rounds[1].when == '`new a.evaluation` > 3 and First.b.verdict != "a.evaluation"'
    assert protocol.rounds[1].sees == ("First",)
    with pytest.raises(ProtocolError, match="Change that filter first"):
        protocol_edits.without_reviewer(protocol, "new a")
    with pytest.raises(ProtocolError, match="only round of c"):
        protocol_edits.without_round(protocol, "B")
    assert len(protocol_edits.without_reviewer(protocol, "c").rounds) == 1


def test_a_role_stays_a_role_through_edits():
    protocol = saved(role_forms.role_form(Protocol(), None), Protocol(), name="fast", model="x", timeout=9)
    typed = {"name": "a", "provider": "One of my named roles", "role": "fast"}
    protocol = saved(reviewer_form.form(protocol, (), None), protocol, **typed)
    protocol = protocol_edits.with_reviewer(protocol, Reviewer(name="b", **CHAT), None)
    protocol = protocol_edits.without_reviewer(protocol, "b")
    protocol = saved(role_forms.role_form(protocol, "fast"), protocol, name="quick", model="y")
    assert protocol.roles == {"quick": Role(model="openai/y", timeout=9)}
    assert protocol.reviewers == (Reviewer(name="a", role="quick"),)
    with pytest.raises(ProtocolError, match="is used by a"):
        protocol_edits.without_role(protocol, "quick")


def test_criteria_lose_their_typed_numbers_and_untouched_ones_stay_to_the_letter():
    before = Criteria(include=["Two  spaces\nand two lines"])
    assert protocol_edits.criteria_of(protocol_edits.numbered_lines(before.include), "", before) == before
    typed = protocol_edits.criteria_of("1. Adults\n\n- 2.5 mg or more\n18 or older", "2) Reviews", before)
    assert typed == Criteria(include=["Adults", "2.5 mg or more", "18 or older"], exclude=["Reviews"])


def test_an_edit_of_the_agent_keeps_its_python_and_reads_what_was_typed():
    agent = Reviewer(name="a", **KEPT[-1])
    typed = {"agent_max_steps": "4", "search_synonyms": "stroke, CVA\n\nwalk,gait", "agent_inline": "true"}
    edited = reviewer_of(values_of(agent) | typed, agent).agent
    search = {"synonyms": [["stroke", "CVA"], ["walk", "gait"]]}
    assert edited == agent.agent.replace(max_steps=4, inline=True, search=search)
    assert edited.input_guardrails[0].target is noted
    with pytest.raises(ProtocolError, match="at least one question"):
        reviewer_of(values_of(agent) | {"job": "questions"}, agent)
    assert reviewer_of(values_of(agent) | {"kind": "screening"}, agent).agent.settings().keys() == {"input_guardrails"}


def test_an_evidence_reviewer_joins_the_default_panel_and_its_round_can_be_edited():
    protocol = protocol_edits.with_reviewer(Protocol(), Reviewer(name="agent", kind="evidence", **CHAT), None)
    assert [round_.reviewers for round_ in protocol.schedule] == [("semantic", "keywords"), ("agent",)]
    protocol = protocol_edits.with_reviewer(protocol, Reviewer(name="b", **CHAT), None)
    added = {"stage": "full_text", "reviewers": ["b"], "when": "unsure", "sees_full_text": ["A full text"]}
    protocol = saved(round_forms.round_form(protocol, None), protocol, **added)
    assert [(each.name, each.stage, each.sees) for each in protocol.schedule] == [
        ("A", "abstract", ()),
        ("A full text", "full_text", ()),
        ("B", "full_text", ("A full text",)),
    ]


def test_the_gates_and_full_text_forms_change_only_what_they_show():
    protocol = named("a", gates={"unread": False, "confidence_threshold": 0.9})
    gates = saved(stage_forms.gates_form(protocol), protocol, contradiction=False).gates
    assert gates == protocol.gates.replace(contradiction=False)
    form = stage_forms.full_text_form(protocol)
    assert saved(form, protocol) == protocol
    own = saved(form, protocol, which="own", include="1. Blinded", as_of="2024-02-29", time_zone="Europe/London")
    assert own.criteria_for("full_text").include == ("Blinded",) and str(own.as_of) == "2024-02-29"
    with pytest.raises(ProtocolError, match="year-month-day"):
        saved(form, protocol, as_of="March")
