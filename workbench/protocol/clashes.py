"""Which of a reviewer's settings go together. A setting that would be ignored is refused instead."""

from typing import TYPE_CHECKING

from workbench.protocol import filters, outputs, templates
from workbench.protocol.agent import EVIDENCE_ONLY
from workbench.protocol.parts import key_of

if TYPE_CHECKING:
    from workbench.protocol.reviewer import Reviewer

# The kinds that take each setting, where not all do.
KINDS_OF = {
    "rules": ("scoring", "classifier", "judge"),
    "scale": ("scoring",),
    "scale_descriptions": ("scoring",),
    "fields": ("abstraction",),
    "labels": ("classifier",),
    "multiple": ("classifier",),
    "rubric": ("judge",),
    "questions": ("questions", "evidence"),
    "summary": ("evidence",),
    "answer_model": ("custom",),
    "answer_keys": ("custom",),
    "column": ("column",),
}
NEEDS = {
    "scoring": "scale",
    "abstraction": "fields",
    "classifier": "labels",
    "judge": "rubric",
    "questions": "questions",
    "custom": "answer_model",
}
DECISION_KINDS = ("screening", "scoring", "questions")
_PROMPTS = "system persona persona_template survey instructions combination prompts prompt_folder input_description"
NOT_FOR_DECISIONS = {
    **dict.fromkeys(_PROMPTS.split(), "it takes no prompt, only questions"),
    "examples": "it takes no examples",
    "reasoning": "it writes no text",
    "thinking": "it writes no text",
    "image_column": "it reads text only",
    "model_args": "it has no arguments",
    **dict.fromkeys(("tools", "agent", "full_text"), "it cannot use tools"),
}
_NEED_A_MODEL = (
    *(setting for setting in NOT_FOR_DECISIONS if setting not in ("persona", "model_args")),
    *("api", "role", "task", "inputs", "context", "context_column", "context_function"),
    *("on_start", "on_finish", "on_error"),
)
_EXCLUSIVE = (("system", "persona"), ("system", "survey"), ("system", "persona_template"), ("persona", "survey"))


def check(reviewer: "Reviewer") -> None:
    given = reviewer.settings().keys()
    for setting, kinds in KINDS_OF.items():
        if setting in given and reviewer.kind not in kinds:
            raise ValueError(f'"{setting}" needs kind = ' + " or ".join(f'"{kind}"' for kind in kinds))
    if (needed := NEEDS.get(reviewer.kind)) and needed not in given:
        raise ValueError(f'"{needed}" is missing. A reviewer of the kind "{reviewer.kind}" needs it')
    if not reviewer.is_llm:
        if reviewer.kind not in ("screening", "column"):
            raise ValueError('an embedded model can only screen. Remove "kind", or choose an LLM')
        if unused := [setting for setting in _NEED_A_MODEL if setting in given]:
            raise ValueError(f'"{unused[0]}" needs a reviewer that calls a model. Remove it')
    if reviewer.api == "decision":
        _check_decision(reviewer)
    for first, second in _EXCLUSIVE:
        if first in given and second in given:
            raise ValueError(f'"{first}" and "{second}" both say who the reviewer is. Remove one')
    if reviewer.persona_template and not (reviewer.persona or reviewer.survey):
        raise ValueError('"persona_template" needs a "persona" or a "survey"')
    if reviewer.persona == "random":
        raise ValueError('a random "persona" is drawn from a "survey". Give one, as survey = { file = "..." }')
    if reviewer.thinking and {"thinking", "reasoning_effort"} & reviewer.model_args.keys():
        raise ValueError('"thinking" is in "model_args" too. Remove one')
    _check_agent(reviewer)
    _check_answer(reviewer)
    _check_prompts(reviewer)


def _check_decision(reviewer: "Reviewer") -> None:
    if reviewer.kind not in DECISION_KINDS:
        raise ValueError(f'a decision model writes no text, so its "kind" is one of: {", ".join(DECISION_KINDS)}')
    for setting, reason in NOT_FOR_DECISIONS.items():
        if setting in reviewer.settings() and getattr(reviewer, setting) != "none":
            raise ValueError(f'"{setting}" cannot be used with a decision model: {reason}. Remove it')
    if len(reviewer.scale) > 10:
        raise ValueError('"scale" of a decision model has at most 10 values')
    if len(reviewer.questions) > 128:
        raise ValueError('a decision model takes at most 128 "questions". Share them between two reviewers')
    if templates.placeholders(reviewer.task):
        raise ValueError('"task" of a decision model can hold no placeholder. The record is sent beside it')


def _check_agent(reviewer: "Reviewer") -> None:
    agent = reviewer.agent
    names = [
        *(agent.document_tools if reviewer.reads_documents else ()),
        *(t.partition("@")[0] for t in reviewer.tools),
    ]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f'two of its "tools" are named {repeated[0]}. Rename one')
    if agent.fallback_tool and agent.fallback_tool not in names:
        raise ValueError(f'"fallback_tool" must be one of its tools: {", ".join(names) or "it has none"}')
    if reviewer.kind != "evidence":
        if unused := [setting for setting in EVIDENCE_ONLY if setting in agent.settings()]:
            raise ValueError(f'"{unused[0]}" of "agent" needs kind = "evidence"')
        return
    if reviewer.summary and reviewer.questions:
        raise ValueError('"summary" and "questions" are two jobs. Give each to a reviewer of its own')
    if reviewer.vote or not reviewer.evidence:
        raise ValueError('an evidence reviewer always quotes, and votes by its status. Remove "vote" or "evidence"')
    if any(question.type != "yes_no" for question in reviewer.questions.values()):
        raise ValueError('"questions" of an evidence reviewer are answered pass or fail, so they have no "type"')


def _check_answer(reviewer: "Reviewer") -> None:
    for setting in ("scale", "labels"):
        if len(getattr(reviewer, setting)) == 1:
            raise ValueError(f'"{setting}" needs two or more values')
    if stray := reviewer.scale_descriptions.keys() - map(key_of, reviewer.scale):
        raise ValueError(f'"scale_descriptions" describes {min(stray)}, which is not on the scale')
    keys = outputs.keys(reviewer, ())
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise ValueError(f'two of its outputs would be named "{repeated[0]}". Rename one')
    if vote := reviewer.vote:
        known = outputs.comparable(reviewer, ())
        if not known or (vote.output and vote.output not in known):
            raise ValueError(f'"output" of "vote" must be one of this reviewer\'s: {", ".join(known) or "it has none"}')
        possible = outputs.levels(reviewer, vote.output or known[0])
        for value in (*vote.include, *vote.exclude):
            if possible and filters.plain(value) not in map(filters.plain, possible):
                raise ValueError(f'"vote" names {value}, which is not one of: {", ".join(map(key_of, possible))}')


def _check_prompts(reviewer: "Reviewer") -> None:
    templates.check('"task"', reviewer.task, templates.STEPS["user"], reviewer.shown_columns)
    for setting in ("system", "instructions"):
        templates.check(f'"{setting}"', getattr(reviewer, setting) or "", templates.Step())
    for name, text in reviewer.overrides.items():
        step = templates.step_of(name)
        if step is None:
            raise ValueError(f'"prompts" names "{name}", which is no step. Use: system, {", ".join(templates.STEPS)}')
        templates.check(f'"{name}" in "prompts"', text, step, reviewer.shown_columns if name == "user" else ())
    if "user" in reviewer.prompts and templates.placeholders(reviewer.task):
        raise ValueError('a "task" with placeholders is the user prompt, so "prompts" cannot set "user" too')
