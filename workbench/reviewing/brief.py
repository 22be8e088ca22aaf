"""A reviewer version, ready for any number of records: it builds each request and reads each reply."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from workbench.models.exchange import Message, Request
from workbench.protocol import Criteria, Reviewer
from workbench.protocol.templates import fill
from workbench.records import Record
from workbench.reviewing import answers, decision, evidence, kinds, schemas
from workbench.reviewing.shelf import Shelf, document_tools
from workbench.reviewing.tools import Toolbox, as_tool
from workbench.storage.reviews import Answer

Supplied = Mapping[str, Callable[..., Any]]  # Python objects, by the name and version that the protocol stores


class Case(NamedTuple):
    """All that a reviewer is given about one record."""

    record: Record
    earlier: Sequence[tuple[str, Mapping[str, Any]]] = ()  # other reviewers' names and answers
    shelf: Shelf | None = None  # at the full-text stage
    context: str = ""  # from a Python function
    images: Sequence[str] = ()


class Brief:
    def __init__(self, reviewer: Reviewer, spec: dict[str, Any], code: Supplied | None = None) -> None:
        self.reviewer = reviewer
        self.code = code or {}
        self.criteria = Criteria(**spec["criteria"])
        self.prompts: dict[str, str] = spec.get("prompts", {})
        self.questions: decision.Questions | None = spec.get("questions")
        self.calendar: dict[str, str] = spec.get("calendar", {})
        own: Any = self.code.get(reviewer.answer_model or "")
        self.model = None if self.questions else own or kinds.answer_model(reviewer, self.criteria)
        self.schema = schemas.strict_schema(self.model) if self.model else None
        self._own_tools = {
            tool.__name__: tool for name in reviewer.tools if name in self.code for tool in [as_tool(self.code[name])]
        }
        # An evidence reviewer's claims, made by the first record that needs them.
        self.plan: Any = None
        self.planning = asyncio.Lock()

    def tools(self, shelf: Shelf | None) -> Toolbox:
        ours = document_tools(shelf) if shelf else {}
        return {name: ours[name] for name in self.reviewer.agent.document_tools if ours} | self._own_tools

    def shown(self, record: Record) -> dict[str, str]:
        return {column: value for column in self.reviewer.shown_columns if (value := record.value(column))}

    def has_nothing_to_read(self, record: Record) -> bool:
        reviewer = self.reviewer
        columns = ("title", "abstract") if reviewer.inputs is None else reviewer.inputs
        return bool(columns) and not any(record.value(column) for column in (*columns, reviewer.image_column))

    def request(self, case: Case, asked: str = "", inline: bool | None = None) -> Request:
        """The constant part comes first and the documents before what is asked, so that providers can cache them."""
        reviewer, prompts, record = self.reviewer, self.prompts, case.record
        blanks = {"title": "(none)", "abstract": "(none)"} if reviewer.inputs is None else {}
        shown = blanks | self.shown(record)
        if reviewer.kind == "evidence" and reviewer.inputs is None:
            del shown["abstract"]  # it would be quoted in place of the documents
        text = "\n".join(f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in shown.items())
        context = "\n".join(filter(None, (reviewer.context, record.value(reviewer.context_column), case.context)))
        said = "\n".join(f"{name}: {answers.as_said(body)}" for name, body in case.earlier)
        if self.questions:
            beside = {
                key: value for key, value in (("additional_context", context), ("earlier_answers", said)) if value
            }
            state = {"item": text, **beside} if beside else text or "(nothing)"
            return Request([], decision={"state": state, "questions": self.questions})
        cells = {column: record.value(column) for column in reviewer.shown_columns}
        parts = (
            prompts.get("preamble"),
            fill(prompts["user"], **cells | {"record": text}),
            fill(prompts["documents"], documents=self._documents(case.shelf, inline)) if case.shelf else "",
            context and fill(prompts["context"], context=context),
            said and fill(prompts["combination"], previous_responses=said),
            asked,
        )
        user: Any = "\n\n".join(filter(None, parts))
        if case.images:
            user = [
                {"type": "text", "text": user},
                *({"type": "image_url", "image_url": {"url": u}} for u in case.images),
            ]
        system: list[Message] = [{"role": "system", "content": prompts["system"]}] if prompts["system"] else []
        return Request([*system, {"role": "user", "content": user}], self.schema)

    def inlines(self, characters: int) -> bool:
        """Whether documents of this length go into the first message. They must leave room for the rest."""
        agent = self.reviewer.agent
        wanted = self.reviewer.kind != "evidence" if agent.inline is None else agent.inline
        return wanted and characters / 4 < 0.6 * agent.token_budget

    def _documents(self, shelf: Shelf, inline: bool | None) -> str:
        whole = inline is not False and self.inlines(sum(document.characters for document in shelf.readable))
        return shelf.listing() + (f"\n\n{shelf.whole_text()}" if whole else "")

    def correction(self, text: str, problem: str) -> list[Message]:
        said = {"role": "assistant", "content": text[:4000] or "(nothing)"}
        return [said, {"role": "user", "content": fill(self.prompts["repair"], problem=problem)}]

    def read(self, text: str) -> dict[str, Any]:
        if self.questions:
            return decision.read(self.reviewer, self.questions, text)
        if self.model:
            return schemas.parse(text, self.model)
        return {"text": schemas.prose(text)}

    def answer(self, body: dict[str, Any], case: Case) -> Answer:
        check = case.shelf.check if case.shelf else partial(evidence.check, shown=self.shown(case.record))
        return answers.stored(self.reviewer, self.criteria, body, check)
