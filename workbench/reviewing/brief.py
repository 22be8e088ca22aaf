"""A reviewer version, ready for any number of records: it builds each request and reads each reply."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from workbench.models.exchange import Message, Request
from workbench.protocol import Criteria, Reviewer
from workbench.protocol.templates import fill
from workbench.records import Record
from workbench.reviewing import answers, decision, evidence, kinds, schemas
from workbench.storage.reviews import Answer

Earlier = Sequence[tuple[str, Mapping[str, Any]]]  # other reviewers' names and answers
Supplied = Mapping[str, Callable[..., Any]]  # Python objects, by the name and version that the protocol stores


class Brief:
    def __init__(self, reviewer: Reviewer, spec: dict[str, Any], code: Supplied | None = None) -> None:
        self.reviewer = reviewer
        self.code = code or {}
        self.criteria = Criteria(**spec["criteria"])
        self.prompts: dict[str, str] = spec.get("prompts", {})
        self.questions: decision.Questions | None = spec.get("questions")
        own: Any = self.code.get(reviewer.answer_model or "")
        self.model = None if self.questions else own or kinds.answer_model(reviewer, self.criteria)
        self.schema = schemas.strict_schema(self.model) if self.model else None

    def shown(self, record: Record) -> dict[str, str]:
        return {column: value for column in self.reviewer.shown_columns if (value := record.value(column))}

    def has_nothing_to_read(self, record: Record) -> bool:
        reviewer = self.reviewer
        columns = ("title", "abstract") if reviewer.inputs is None else reviewer.inputs
        return bool(columns) and not any(record.value(column) for column in (*columns, reviewer.image_column))

    def request(self, record: Record, earlier: Earlier = (), context: str = "", images: Sequence[str] = ()) -> Request:
        """The constant part comes first, so that providers can cache it. `context` is a Python function's."""
        reviewer, prompts = self.reviewer, self.prompts
        blanks = {"title": "(none)", "abstract": "(none)"} if reviewer.inputs is None else {}
        shown = (blanks | self.shown(record)).items()
        text = "\n".join(f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in shown)
        context = "\n".join(filter(None, (reviewer.context, record.value(reviewer.context_column), context)))
        said = "\n".join(f"{name}: {answers.as_said(body)}" for name, body in earlier)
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
            context and fill(prompts["context"], context=context),
            said and fill(prompts["combination"], previous_responses=said),
        )
        user: Any = "\n\n".join(filter(None, parts))
        if images:
            user = [{"type": "text", "text": user}, *({"type": "image_url", "image_url": {"url": u}} for u in images)]
        system: list[Message] = [{"role": "system", "content": prompts["system"]}] if prompts["system"] else []
        return Request([*system, {"role": "user", "content": user}], self.schema)

    def repair(self, request: Request, text: str, problem: str) -> Request:
        """A decision model cannot be told what was wrong, so it is asked the same again."""
        if not self.schema:
            return request
        said = {"role": "assistant", "content": text[:4000] or "(nothing)"}
        asked = {"role": "user", "content": fill(self.prompts["repair"], problem=problem)}
        return request._replace(messages=[*request.messages, said, asked])

    def read(self, text: str, record: Record) -> Answer:
        if self.questions:
            body = decision.read(self.reviewer, self.questions, text)
        elif self.model:
            body = schemas.parse(text, self.model)
        elif not (prose := text.rpartition("</think>")[2].strip()):
            raise schemas.InvalidAnswer("it is empty.")
        else:
            body = {"text": prose}
        return self.answer(body, record)

    def answer(self, body: dict[str, Any], record: Record) -> Answer:
        return answers.stored(self.reviewer, self.criteria, body, partial(evidence.check, shown=self.shown(record)))
