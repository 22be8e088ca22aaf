"""Asking a reviewer about one record or the whole project. It only reads: no tool can record a decision."""

import asyncio
import queue
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from workbench.errors import InputError, WorkbenchError
from workbench.models.exchange import Message, Request
from workbench.protocol import Protocol, Reviewer, Round
from workbench.protocol.templates import fill
from workbench.records import Record
from workbench.reviewing import advice, events, inquiry, limits, prompting, schemas
from workbench.reviewing.brief import Brief
from workbench.reviewing.loop import Work, converse
from workbench.reviewing.shelf import Shelf
from workbench.running import chat_shelf, errand, keyring, setup, supplies
from workbench.running.budget import Budget
from workbench.running.shelves import Shelves
from workbench.storage import protocols
from workbench.storage.calls import Subject
from workbench.storage.database import Database
from workbench.storage.runs import Progress


@dataclass
class Exchange:
    """A question and its answer. Each citation has been checked, and says whether it is `verified`."""

    question: str
    text: str = ""
    citations: list[dict[str, Any]] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""
    cost_usd: float = 0.0
    unpriced_calls: int = 0


class Chat:
    """`ask` and `stream` remember the conversation. `invoke` is given it whole, and remembers nothing."""

    def __init__(
        self, database: Database, protocol: Protocol, reviewer: Reviewer, record: Record | None, budget: float | None
    ) -> None:
        reviewer = protocol.resolved(reviewer)
        if not reviewer.is_llm or reviewer.api != "chat":
            raise InputError(f'"{reviewer.name}" writes no text. Choose a reviewer that is an LLM.')
        setup.check_budget(budget)
        self.history: list[Exchange] = []
        self._database, self._record, self._reviewer = database, record, reviewer
        self._protocol = protocol.replace(
            reviewers=[reviewer], rounds=[Round(name="A", reviewers=(reviewer.name,), task="Chat")]
        )
        self._budget = Budget(budget)
        self._shelves = Shelves(database, protocol, reviewer)

    def reset(self) -> None:
        self.history = []

    def ask(self, question: str) -> Exchange:
        for _ in self.stream(question):
            pass
        return self.history[-1]

    def invoke(self, messages: Sequence[Message]) -> Exchange:
        """The answer to the last of these user and assistant messages."""
        return self._start(messages, lambda event: None).result()

    def stream(self, question: str) -> Iterator[events.Event]:
        """Leaving it early stops the agent."""
        arrived: queue.SimpleQueue[events.Event | None] = queue.SimpleQueue()
        work = self._start(self._messages(question), arrived.put)
        work.add_done_callback(lambda _: arrived.put(None))
        try:
            yield from iter(arrived.get, None)
            self.history.append(work.result())
        finally:
            work.cancel()

    async def astream(self, question: str) -> AsyncIterator[events.Event]:
        """`stream` for asyncio."""
        stream = self.stream(question)
        while event := await asyncio.to_thread(next, stream, None):
            yield event

    def _messages(self, question: str) -> list[Message]:
        said = [
            {"role": role, "content": content}
            for each in self.history
            if not each.error
            for role, content in (("user", each.question), ("assistant", each.text))
        ]
        return [*said, {"role": "user", "content": question}]

    def _start(self, messages: Sequence[Message], emit: Callable[[events.Event], None]) -> Future[Exchange]:
        from workbench.models import runtime

        if not messages or not str(messages[-1].get("content") or "").strip():
            raise InputError("Type a question first.")
        database, protocol, reviewer = self._database, self._protocol, self._reviewer
        supplies.check(database.path, reviewer.replace(context_function=None), answers=False)
        with database.write() as connection:
            spec = prompting.chat_spec(reviewer, setup.prompts(connection, protocol))
            subject = Subject(self._record.id if self._record else None, protocols.keep_version(connection, spec))
        models = setup.connect_models(protocol, keyring.for_protocol(database.path, protocol), self._budget.cap)
        brief = Brief(reviewer, spec, supplies.recall(database.path, reviewer))
        shelf = chat_shelf.for_chat(database, self._shelves, self._record)
        exchange, spent = Exchange(str(messages[-1]["content"])), Progress(0)

        async def answer() -> Exchange:
            try:
                async with errand.line_to(database, models, reviewer.name, subject, spent, self._budget) as line:
                    work = Work(brief, line, shelf.record, brief.tools(shelf), emit, steps=exchange.steps)
                    await self._answer(work, shelf, messages, exchange)
            except limits.Stopped as stopped:
                exchange.error = f"{advice.GATES[stopped.reason]}. {stopped.message}".strip()
            except WorkbenchError as error:
                exchange.error = str(error)
            if exchange.error:
                emit(events.Error(exchange.error))
            exchange.cost_usd, exchange.unpriced_calls = spent.cost_usd, spent.unpriced_calls
            return exchange

        return runtime.submit(answer())

    async def _answer(self, work: Work, shelf: Shelf, messages: Sequence[Message], exchange: Exchange) -> None:
        prompts, model, sent = work.brief.prompts, inquiry.cited_text(shelf), ""

        def pass_on(text: str) -> None:
            nonlocal sent
            if text != sent and text.startswith(sent):
                work.emit(events.Text(text[len(sent) :]))
                sent = text

        def read(text: str) -> dict[str, Any]:
            # A model that ignores the schema has still answered, only without citations.
            return schemas.parse(text, model) if '"text"' in text else {"text": schemas.prose(text), "quotes": []}

        guarded = limits.guards(work.brief, "output")  # then nothing is shown before it has been checked
        work.on_text = lambda partial: None if guarded else pass_on(_text_so_far(partial))
        criteria = "\n".join(f"{entry.label}: {entry.text}" for entry in self._protocol.criteria.numbered())
        about = [
            criteria and f"The review's criteria:\n{criteria}",
            fill(prompts["documents"], documents=shelf.listing()),
        ]
        first, *rest = messages
        opening = first | {"content": "\n\n".join(filter(None, (*about, first["content"])))}
        request = Request(
            [{"role": "system", "content": prompts["system"]}, opening, *rest], schemas.strict_schema(model)
        )
        said = await converse(work, request, read)
        exchange.text, gates = said["text"], self._protocol.gates.replace(drop_unverified=False)
        exchange.citations = advice.shown_quotes({"quotes": await inquiry.checked(shelf, said["quotes"])}, gates)
        pass_on(exchange.text)


def _text_so_far(partial: str) -> str:
    """The answer's words, from a JSON object that is still arriving."""
    if "<think>" in partial and "</think>" not in partial:
        return ""
    _, brace, rest = partial.rpartition("</think>")[2].partition("{")
    with suppress(ValueError):
        text = from_json(brace + rest, allow_partial="trailing-strings").get("text")
        return text if isinstance(text, str) else ""
    return ""
