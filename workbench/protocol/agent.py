"""The options of a reviewer that uses tools, and of the search that it reads documents with."""

from typing import ClassVar, Literal, Self, get_args

from pydantic import Field, JsonValue, model_validator

from workbench.protocol.base import Frozen
from workbench.protocol.code import Code

DocumentTool = Literal[
    "search_documents", "read_document", "list_documents", "timeline", "signatures", "date_difference", "date_window"
]
Step = Literal["plan", "gather", "verify", "compact"]


class PassageSearch(Frozen):
    noun: ClassVar[str] = '"search"'
    semantic: bool = True  # off, it searches by keyword alone
    embedding_model: str = ""  # a folder, or the hub's name of an ONNX model. By default, the embedded panel's
    passage_size: int = Field(default=900, ge=200, le=8000)  # characters
    results: int = Field(default=5, ge=1, le=30)
    synonyms: tuple[tuple[str, ...], ...] = ()  # groups of terms that mean the same
    rerank: bool = False
    reranker: str = ""  # a folder, or the hub's name of an ONNX cross-encoder
    candidates: int = Field(default=30, ge=1, le=200)  # how many passages are reranked


class Agent(Frozen):
    noun: ClassVar[str] = '"agent"'
    max_steps: int = Field(default=10, ge=1, le=100)
    at_limit: Literal["unsure", "message", "answer", "tool"] = "unsure"
    fallback_message: str = ""
    fallback_tool: str = ""
    fallback_arguments: dict[str, JsonValue] | None = None  # with none, the model is made to choose them
    document_tools: tuple[DocumentTool, ...] = get_args(DocumentTool)
    search: PassageSearch = PassageSearch()
    inline: bool | None = None  # the documents' text in the first message. By default, for every kind but evidence

    blocked_input: tuple[str, ...] = ()  # phrases that must not reach the model
    blocked_output: tuple[str, ...] = ()
    input_guardrails: tuple[Code, ...] = ()
    output_guardrails: tuple[Code, ...] = ()

    token_budget: int = Field(default=60_000, ge=1000)  # for one request
    keep_results: int | None = Field(default=None, ge=1)  # older tool results are masked
    compact: bool = True
    context_checks: tuple[Code, ...] = ()

    # The rest is for the evidence kind.
    split: bool = True
    hints: bool = True
    calendar: bool = True
    use_notes: bool = False
    verify: bool = True
    gatherers: bool = False
    max_claims: int = Field(default=8, ge=2, le=50)
    gatherer_steps: int = Field(default=4, ge=1, le=100)
    judge_steps: int = Field(default=3, ge=1, le=100)
    signatures_first: bool = False
    metadata_only: bool = False
    may_read: bool = True  # even when on metadata only
    roles: dict[Step, str] = {}  # for the steps that another model does

    @property
    def code(self) -> list[tuple[str, Code]]:
        settings = ("input_guardrails", "output_guardrails", "context_checks")
        return [(setting, code) for setting in settings for code in getattr(self, setting)]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for way in ("message", "tool"):
            if (self.at_limit == way) != bool(getattr(self, f"fallback_{way}")):
                raise ValueError(f'"fallback_{way}" and at_limit = "{way}" go together. Give both, or neither')
        if self.fallback_arguments is not None and not self.fallback_tool:
            raise ValueError('"fallback_arguments" needs a "fallback_tool"')
        return self


EVIDENCE_ONLY = tuple(Agent.model_fields)[tuple(Agent.model_fields).index("split") : -1]
