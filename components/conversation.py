"""A chat as the app and the notebook show it. The answer arrives on a thread, so neither of them waits."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from workbench.components import agent_words, markup
from workbench.errors import InputError, WorkbenchError
from workbench.project import Project
from workbench.protocol import Protocol, Reviewer
from workbench.reviewing import events
from workbench.running.chat import Exchange
from workbench.wording import money, plural

NO_REVIEWER = "Asking needs a reviewer that is an LLM. Add one to the protocol first."
WHOLE_PROJECT, BY_NUMBER = 0, -1
SUBJECTS = {WHOLE_PROJECT: "The whole project", BY_NUMBER: "One record, by its number"}
_EMPTY = "Ask a question, such as “How were people randomised?” Each quote is checked, and asking decides nothing."


def reviewers(protocol: Protocol) -> dict[str, Reviewer]:
    return {each.name: each for each in protocol.panel if each.is_llm and each.api == "chat"}


class Conversation:
    def __init__(
        self,
        project: Project,
        reviewer: Reviewer,
        record_id: int | None,
        explain: Callable[[WorkbenchError], str] = str,
    ) -> None:
        self._chat, self._explain = project.chat(reviewer, record_id), explain
        self.exchanges: list[Exchange] = []
        self._live: Exchange | None = None
        self._doing: list[str] = []
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return self._live is not None

    def send(self, question: str) -> None:
        if not question.strip():
            raise InputError("Type a question first.")
        with self._lock:
            if self._live:
                raise InputError("The last question is still being answered. Wait for it, or stop it.")
            self._live, self._doing = Exchange(question.strip()), []
            threading.Thread(target=self._listen, args=(self._live,), name="workbench-ask", daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            if live := self._live:
                live.error, self._live = "You stopped this answer, so its quotes were not checked.", None
                live.unpriced_calls += 1  # the one in flight
                self.exchanges.append(live)

    def reset(self) -> None:
        self.stop()
        self._chat.reset()
        self.exchanges = []

    def _listen(self, live: Exchange) -> None:
        finished = live
        try:
            for event in self._chat.stream(live.question):
                if self._live is not live:
                    return
                self._hear(live, event)
            finished = self._chat.history[-1]
        except WorkbenchError as error:
            live.error = self._explain(error)
        except Exception:  # a thread's error would leave the answer waiting for ever
            logging.getLogger("workbench").exception("A question failed")
            live.error = "Something went wrong with this question. Ask it again."
        with self._lock:
            if self._live is live:
                self.exchanges.append(finished)
                self._live = None

    def _hear(self, live: Exchange, event: events.Event) -> None:
        if isinstance(event, events.Text):
            live.text += event.text
        elif isinstance(event, events.ToolCall):
            self._doing.append(agent_words.doing(event.name, event.arguments))
        elif isinstance(event, events.Usage):
            live.cost_usd += event.cost_usd or 0
            live.unpriced_calls += event.cost_usd is None

    def render(self) -> str:
        with self._lock:
            done, live = list(self.exchanges), self._live
        parts = [_turn(each, _answer(each)) for each in done]
        if live:
            doing = markup.paragraph("\n".join(self._doing), "rw-quiet")
            state = markup.notice("Answering… Its quotes are not checked yet." if live.text else "Working…")
            parts.append(_turn(live, doing + markup.paragraph(live.text) + state))
        elif done:
            total = money(sum(each.cost_usd for each in done), sum(each.unpriced_calls for each in done))
            parts.append(markup.paragraph(f"Cost of this conversation: {total}", "rw-quiet"))
        return "".join(parts) or markup.notice(_EMPTY)


def _turn(exchange: Exchange, answer: str) -> str:
    return f'<section class="rw-turn">{markup.paragraph(exchange.question, "rw-question")}{answer}</section>'


def _citation(quote: dict[str, Any]) -> str:
    if quote["verified"]:
        badge, words = '<span class="rw-badge rw-include">✓ checked</span>', quote["source"] or quote["quote"]
        where = agent_words.place(quote)
    else:
        badge, words = '<span class="rw-badge rw-exclude">✕ unverified</span>', quote["quote"]
        where = "These words were not found in the documents."
    return f'<p class="rw-citation">{badge} {markup.text(f"“{words}”")} <b>{markup.text(where)}</b></p>'


def _answer(exchange: Exchange) -> str:
    parts = [markup.paragraph(exchange.text), *map(_citation, exchange.citations)]
    if exchange.error:
        parts.append(markup.notice(exchange.error, "error"))
    elif not exchange.citations:
        parts.append(markup.paragraph("It cited nothing, so this answer is unchecked.", "rw-quiet"))
    if exchange.steps:
        parts.append(
            markup.details(f"What it did: {plural(len(exchange.steps), 'step')}", agent_words.steps(exchange.steps))
        )
    return "".join(parts) + markup.paragraph(f"Cost: {money(exchange.cost_usd, exchange.unpriced_calls)}", "rw-quiet")


class Conversations:
    """One for each reviewer and subject, so that looking at another loses nothing."""

    def __init__(self, project: Project, explain: Callable[[WorkbenchError], str] = str) -> None:
        self.project, self._explain = project, explain
        self._held: dict[tuple[str, int], Conversation] = {}

    def about(self, reviewer: Reviewer, subject: int) -> Conversation:
        key = (reviewer.model_dump_json(), subject)
        if key not in self._held:
            self._held[key] = Conversation(self.project, reviewer, subject or None, self._explain)
        return self._held[key]
