"""One reviewer: what it is asked, what it is shown, and who it speaks as."""

import re
from typing import Any, Literal, Self

from pydantic import BaseModel, field_validator, model_validator

from workbench.protocol import clashes, filters, templates
from workbench.protocol.agent import Agent
from workbench.protocol.code import Code
from workbench.protocol.parts import DataField, Example, Options, Question, Scale, Score, Survey, Voting
from workbench.protocol.roles import Role
from workbench.records import SHOWN_FIELDS

SEMANTIC = "local/semantic"
KEYWORDS = "local/keywords"

Kind = Literal[
    "screening", "scoring", "abstraction", "classifier", "judge", "questions", "text", "custom", "evidence", "column"
]
HOOKS = ("on_start", "on_finish", "on_error")


class Reviewer(Role):
    """An LLM, a decision model, an embedded ranker, or a column of scores that came with the data."""

    name: str
    kind: Kind = "screening"
    role: str = ""  # one of the protocol's roles, in place of a model of its own

    # What it is asked. clashes.py says which kind takes which.
    task: str = ""
    rules: str = ""
    evidence: bool = True  # ask for a quote for each criterion or field
    scale: Scale = ()
    scale_descriptions: Options = {}
    fields: dict[str, DataField] = {}
    labels: Options = {}
    multiple: bool = False
    rubric: dict[str, Score] = {}
    questions: dict[str, Question] = {}
    summary: bool = False  # an evidence reviewer writes a cited summary instead of answering
    answer_model: Code | None = None
    answer_keys: tuple[str, ...] = ()  # the answer model's, so that exports need no Python class
    reasoning: Literal["none", "brief", "step_by_step"] | None = None
    vote: Voting | None = None

    tools: tuple[Code, ...] = ()
    agent: Agent = Agent()

    # What it is shown.
    full_text: bool = False  # the attached documents. An evidence reviewer always is
    inputs: tuple[str, ...] | None = None
    input_description: str = ""
    image_column: str = ""
    examples: tuple[Example, ...] = ()
    context: str = ""
    context_column: str = ""
    context_function: Code | None = None

    # Its prompts.
    system: str | None = None  # the whole system message; "" sends none
    persona: str = ""
    persona_template: str = ""
    survey: Survey | None = None
    instructions: str = ""
    combination: str = ""
    prompts: dict[str, str] = {}
    prompt_folder: str | None = None

    on_start: Code | None = None
    on_finish: Code | None = None
    on_error: Code | None = None

    model_folder: str | None = None
    column: str = ""
    column_values: Literal["auto", "scores", "verdicts"] = "auto"

    def __init__(self, /, **values: Any) -> None:
        if callable(values.get("context")):
            values["context_function"] = values.pop("context")
        if isinstance(scale := values.get("scale"), dict):
            numbers = [filters.plain(level) for level in scale]
            numeric = all(isinstance(number, int | float) for number in numbers)
            values |= {"scale": numbers if numeric else list(scale), "scale_descriptions": scale}
        if isinstance(model := values.get("answer_model"), type) and issubclass(model, BaseModel):
            keys = [field.serialization_alias or name for name, field in model.model_fields.items()]
            values = {"kind": "custom", **values, "answer_keys": keys}
        super().__init__(**values)

    @property
    def is_embedded(self) -> bool:
        return self.model in (SEMANTIC, KEYWORDS)

    @property
    def is_llm(self) -> bool:
        """Whether it calls a model, as a decision model does too."""
        return self.kind != "column" and not self.is_embedded

    @property
    def votes(self) -> bool:
        return self.vote is not None or (self.kind in ("screening", "column", "evidence") and not self.summary)

    @property
    def reads_documents(self) -> bool:
        return self.full_text or self.kind == "evidence"

    @property
    def reads_criteria(self) -> bool:
        return self.kind == "screening" or (self.kind == "evidence" and not (self.questions or self.summary))

    @property
    def quotes(self) -> bool:
        """Whether its answers carry quotes that are checked."""
        return self.evidence and self.is_llm and self.api == "chat" and self.kind in ("screening", "abstraction")

    @property
    def reasons(self) -> str:
        """`reasoning`, or else what its kind does by default."""
        return self.reasoning or ("brief" if self.kind in ("screening", "scoring", "classifier") else "none")

    @property
    def shown_columns(self) -> tuple[str, ...]:
        return SHOWN_FIELDS if self.inputs is None else self.inputs

    @property
    def chosen_columns(self) -> dict[str, str]:
        """The columns that it asks for by name, each with the setting that names it."""
        named = dict.fromkeys(self.inputs or (), "inputs")
        named |= {getattr(self, setting): setting for setting in ("image_column", "context_column", "column")}
        return {column: setting for column, setting in named.items() if column}

    @property
    def code(self) -> list[tuple[str, Code]]:
        """Each Python object that it names, with the setting that names it."""
        settings = ("answer_model", "context_function", *HOOKS)
        named = [(setting, code) for setting in settings if (code := getattr(self, setting))]
        return [*named, *(("tools", tool) for tool in self.tools), *self.agent.code]

    @property
    def overrides(self) -> dict[str, str]:
        """`prompts`, with "system" standing for this kind's."""
        return {f"{self.kind}.system" if step == "system" else step: text for step, text in self.prompts.items()}

    def settings(self) -> dict[str, Any]:
        return {"name": self.name} | super().settings()

    @field_validator("name")
    @classmethod
    def _short_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .+-]{0,59}", name.strip()):
            raise ValueError("use 1 to 60 letters, digits, spaces, dots, hyphens or underscores")
        return name.strip()

    @field_validator("fields", "rubric", "questions", mode="before")
    @classmethod
    def _named_parts(cls, parts: Any, info: Any) -> Any:
        if info.field_name == "questions" and isinstance(parts, list | tuple):
            parts = {f"question_{number}": part for number, part in enumerate(parts, 1)}
        if not isinstance(parts, dict):
            return parts
        for name in parts:
            if not re.fullmatch(r"[^\W_][\w -]{0,59}", str(name)):
                raise ValueError(f'"{name}" cannot name a column. Use up to 60 letters, digits, spaces or underscores')
        short = {"fields": "type", "rubric": "description", "questions": "text"}[info.field_name]
        return {name: part if isinstance(part, dict | BaseModel) else {short: part} for name, part in parts.items()}

    @field_validator("examples", mode="before")
    @classmethod
    def _plain_examples(cls, examples: Any) -> Any:
        listed = examples if isinstance(examples, list | tuple) else [examples]
        return [{"text": example} if isinstance(example, str) else example for example in listed]

    @field_validator("reasoning", mode="before")
    @classmethod
    def _spelling(cls, reasoning: Any) -> Any:
        return re.sub(r"^cot$|^step.by.step$", "step_by_step", reasoning) if isinstance(reasoning, str) else reasoning

    @field_validator("prompt_folder", "model_folder", mode="before")
    @classmethod
    def _path(cls, path: Any) -> str | None:
        return str(path) if path else None

    @field_validator("combination", "persona_template")
    @classmethod
    def _name_or_template(cls, setting: str, info: Any) -> str:
        if setting and not templates.is_name(setting):
            templates.check("it", setting, templates.FAMILIES[info.field_name.removesuffix("_template")])
        return setting

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "column":
            if not self.column:
                raise ValueError('"column" is missing. Name the column that holds the scores or verdicts')
            if self.model:
                raise ValueError('a column reviewer calls no model. Remove "model"')
        elif self.role:
            if self.model or self.api_base:
                raise ValueError('"role" gives the model and its address. Remove "role", or "model" and "api_base"')
        elif not self.model.strip():
            raise ValueError(f'"model" is missing. Give a name such as openai/gpt-4o-mini, or {SEMANTIC}')
        elif self.model.startswith("local/") and not self.is_embedded:
            raise ValueError(f'there is no embedded model "{self.model}". Use {SEMANTIC} or {KEYWORDS}')
        clashes.check(self)
        return self


EMBEDDED_PANEL = (Reviewer(name="semantic", model=SEMANTIC), Reviewer(name="keywords", model=KEYWORDS))
