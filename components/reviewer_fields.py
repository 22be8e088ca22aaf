"""The reviewer form's fields. Which kinds take a setting, and which a decision model refuses, is the protocol's say."""

from dataclasses import replace

from workbench.components import agent_fields, model_fields
from workbench.components.forms import OWN, Field, Test, Values, both, holds, template_fields
from workbench.components.model_fields import (
    COLUMN,
    EMBEDDED,
    LIMITS,
    PROVIDERS,
    ROLE,
    calls_model,
    is_chat,
    is_decision,
)
from workbench.components.row_fields import ASKED, ONE_A_LINE, TABLES
from workbench.protocol import clashes, templates
from workbench.protocol.parts import IDEOLOGIES
from workbench.protocol.reviewer import SEMANTIC
from workbench.records import SHOWN_FIELDS

KINDS = {
    "screening": "Screen against the criteria",
    "evidence": "Read full texts and show its evidence",
    "scoring": "Score on a scale",
    "abstraction": "Extract data",
    "classifier": "Classify",
    "judge": "Judge by a rubric",
    "questions": "Answer questions",
    "text": "Write text",
    "custom": "Answer as defined in Python",
}
PROMPT, SHOWN, PERSONA, VOTE = ("Prompt", "What it is shown", "Persona", "Vote")
GROUPS = (PROMPT, SHOWN, *agent_fields.GROUPS, PERSONA, VOTE, LIMITS)
_JOBS = {"criteria": "The full-text criteria", "questions": "My own questions", "summary": "A summary with citations"}
_TASK_FIRST = ("scoring", "text", "custom")
_ALSO_READABLE = ("authors", "journal", "keywords", "doi")
_QUOTING = ("screening", "abstraction")
_VOICES = {
    "": "No persona",
    **{name: f"A {name}" for name in templates.PERSONAS},
    OWN: "A persona in my words",
    "survey": "A person drawn from a survey",
    "system": "My own system message",
    "silent": "No system message at all",
}
_REASONING = {"": "The usual for this kind", "none": "None", "brief": "Brief", "step_by_step": "Step by step"}
_VOTES = {"": "The usual: only screening votes", "values": "By listed answers", "bounds": "By cut-offs"}
_surveyed = holds("voice", "survey")
_votes = holds("vote_by", "values", "bounds")


def _providers(values: Values) -> list[str]:
    return [*([ROLE] if values["roles"] else []), *PROVIDERS, *EMBEDDED, COLUMN]


def _kinds(values: Values) -> dict[str, str]:
    offered = clashes.DECISION_KINDS if is_decision(values) else KINDS
    return {kind: KINDS[kind] for kind in offered if kind != "custom" or "answer_model" in values["code"]}


def _may_vote(values: Values) -> bool:
    return not calls_model(values) or values["kind"] not in ("text", "evidence")


def _column_or_none(values: Values) -> dict[str, str]:
    return {"": "None", **{column: column for column in values["columns"]}}


def _of_models(group: str, *fields: Field) -> list[Field]:
    def fitted(field: Field) -> Field:
        test: Test = is_chat if field.key in clashes.NOT_FOR_DECISIONS else calls_model
        if kinds := clashes.KINDS_OF.get(field.key):
            test = both(test, holds("kind", *kinds))
        rows = TABLES[field.key].rows if field.control == "rows" else None
        return replace(field, group=field.group or group, applies=both(test, field.applies), rows=rows)

    return [fitted(field) for field in fields]


def _of_chat(group: str, *fields: Field) -> list[Field]:
    return _of_models(group, *(replace(field, applies=both(is_chat, field.applies)) for field in fields))


FIELDS = (
    Field("name", "Name", help="How it appears in results and exports."),
    Field("provider", "Provider", "choice", options=_providers),
    Field("role", "Role", "choice", options=lambda values: list(values["roles"]), applies=holds("provider", ROLE)),
    *model_fields.ESSENTIALS,
    Field(
        "column",
        "Column",
        "choice",
        "Scores from 1 to 5, or include and exclude.",
        lambda values: {"": "Choose a column", **{column: column for column in values["columns"]}},
        holds("provider", COLUMN),
    ),
    *_of_models(
        "",
        Field("kind", "What it does", "choice", options=_kinds, strict=True),
        Field(
            "task",
            "Task",
            "lines",
            "Blank takes the round's task, if it has one.",
            group=lambda values: "" if values["kind"] in _TASK_FIRST else PROMPT,
            example="What you would ask a colleague to do with each record",
        ),
        Field(
            "scale",
            "Scale",
            "lines",
            f"A range such as 1 to 5, or levels from the lowest. {ONE_A_LINE}",
            example="1 to 5",
        ),
        Field("fields", "Fields to extract", "rows", "What a record does not state is left empty."),
        Field("labels", "Labels", "lines", ONE_A_LINE, example="trial: people were randomised\ncohort\nreview"),
        Field("multiple", "A record can have several labels", "switch"),
        Field("rubric", "Rubric", "rows", "It judges the record or, in a round that sees earlier ones, their answers."),
        Field("questions", "Questions", "rows", applies=holds("kind", "questions")),
    ),
    Field("job", "What it answers", "choice", "It advises, and people decide.", _JOBS, agent_fields.is_evidence),
    Field(
        "asked",
        "Questions",
        "rows",
        "Each is answered pass, fail, not applicable or needs review.",
        applies=both(agent_fields.is_evidence, holds("job", "questions")),
        rows=ASKED.rows,
    ),
    Field(
        "full_text",
        "Read the attached full texts",
        "switch",
        "It then works at the full-text stage, on the records that were included.",
        applies=lambda values: is_chat(values) and values["kind"] != "evidence",
        group=lambda values: "" if values["kind"] == "abstraction" else SHOWN,
    ),
    *agent_fields.FIELDS,
    *_of_models(PROMPT, Field("rules", "Rules", "lines", example="Give the lowest score if there is no control group")),
    *_of_chat(
        PROMPT,
        Field("instructions", "Further instructions", "lines", "Added to the end of the prompt."),
        Field("reasoning", "Reasons that it gives", "choice", options=_REASONING),
        Field(
            "evidence",
            "Ask for a checked quote for each criterion or field",
            "switch",
            "Off saves tokens, but its answers go unchecked.",
            applies=holds("kind", *_QUOTING),
        ),
        *template_fields("combination", "How it uses earlier answers", templates.COMBINATIONS, "previous_responses"),
        Field(
            "prompt_folder", "Folder with your own prompt files", help="Each is named after its step, as in user.txt."
        ),
        Field("prompts", "Prompts to replace", "rows", "Each starts from our text. These beat the prompt folder's."),
    ),
    *_of_models(
        SHOWN,
        Field(
            "inputs",
            "Columns that it reads",
            "several",
            options=lambda values: [*SHOWN_FIELDS, *_ALSO_READABLE, *values["columns"]],
        ),
        Field("input_description", "What the input is", example="the title and abstract of a study"),
        Field("image_column", "Column that names image files", "choice", options=_column_or_none),
        Field("context_column", "Column with context for each record", "choice", options=_column_or_none),
        Field("context", "Context for every record", "lines"),
        Field("examples", "Examples", "rows", "Records picked from decisions are left out when accuracy is measured."),
    ),
    *_of_chat(
        PERSONA,
        Field("voice", "Who it speaks as", "choice", options=_VOICES),
        Field("persona", "Persona", "lines", applies=holds("voice", OWN), example="a stroke physiotherapist"),
        Field("system", "System message", "lines", "It takes the place of ours.", applies=holds("voice", "system")),
        Field(
            "survey_file", "Path of the survey table", help="One row a person.", applies=_surveyed, example="survey.csv"
        ),
        Field(
            "survey_mapping",
            "Mapping from its columns to a persona",
            help="Ours by name, or the path of a TOML file like it.",
            applies=_surveyed,
        ),
        Field(
            "survey_ideology", "Ideology", "choice", options={"": "Any"} | {i: i for i in IDEOLOGIES}, applies=_surveyed
        ),
        Field("survey_filter", "Only the rows where", applies=_surveyed, example="age >= 65"),
        Field(
            "survey_seed", "Seed", help="The same seed draws the same person. Blank uses the name.", applies=_surveyed
        ),
        *template_fields(
            "persona_template",
            "How the persona is put",
            templates.PERSONA_TEMPLATES,
            "persona",
            applies=holds("voice", *templates.PERSONAS, OWN, "survey"),
        ),
    ),
    *(
        replace(field, group=VOTE, applies=both(_may_vote, field.applies))
        for field in (
            Field("vote_by", "How its answer becomes a verdict", "choice", "Any other answer is unsure.", _VOTES),
            Field("vote_output", "Output that votes", help="Blank uses its first.", applies=_votes),
            *(
                Field(
                    f"vote_{side}",
                    f"Answers that {side}",
                    "lines",
                    "One a line. For yes and no, write true and false.",
                    applies=holds("vote_by", "values"),
                )
                for side in ("include", "exclude")
            ),
            Field("vote_exclude_below", "Exclude below", "number", applies=holds("vote_by", "bounds")),
            Field("vote_include_from", "Include from", "number", applies=holds("vote_by", "bounds")),
        )
    ),
    Field(
        "column_values",
        "What its numbers are",
        "choice",
        "As a verdict 1 means include; as a score it means exclude.",
        ("auto", "scores", "verdicts"),
        holds("provider", COLUMN),
        VOTE,
    ),
    *model_fields.OPTIONS,
    Field(
        "model_folder",
        "Folder with the embedding model",
        help="Blank downloads it once (23 MB).",
        applies=lambda values: EMBEDDED.get(values["provider"]) == SEMANTIC,
        group=LIMITS,
    ),
)
