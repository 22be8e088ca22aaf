"""What passes between a reviewer and its model, free of LiteLLM so that it loads quickly."""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.errors import ModelError

Message = dict[str, Any]
Admit = Callable[[], Awaitable[None]]  # returns once a request may be sent

OnText = Callable[[str], None]  # is given all of a reply that has arrived so far

# Each cause of failure, as people read it, with its cure.
CAUSES = {
    "invalid_answer": ("Invalid answer", "Run again, or choose a model that follows instructions better."),
    "refusal": ("The model refused", "Decide these records yourself, or add another reviewer."),
    "content_filter": ("Blocked by a content filter", "Decide these records yourself, or add another reviewer."),
    "cut_off": ("The answer was cut off", "Raise the reviewer's longest answer (max_tokens) and run again."),
    "too_long": ("The record is too long for the model", "Decide these yourself, or choose a larger model."),
    "bad_request": ("The provider rejected the request", "Check the reviewer's model and its arguments."),
    "server_error": ("The provider had an error", "Run again later."),
    "timeout": ("No answer in time", "Run again, or raise the reviewer's timeout."),
    "dropped": ("The connection was dropped", "Check the connection and run again."),
    "rate_limit": ("Rate limited", "Run again later, or lower the reviewer's requests a minute."),
    "unreachable": ("The endpoint cannot be reached", "Check its address, and that the server is running."),
    "bad_key": ("The key was refused", "Check that the API key is right and may use this model."),
    "unknown_model": ("The model was not found", "Check the model's name and the endpoint's address."),
    "quota": ("The account is out of credit", "Add credit or raise the quota with the provider."),
    "bad_image": ("An image could not be read", "Correct the path in the record's image column, and run again."),
    "user_code": ("Your Python function failed", "Mend it, and run again."),
    "step_limit": ("It reached its limit of steps", "Decide these yourself, or raise the reviewer's max_steps."),
    "token_budget": ("It reached its limit of tokens", "Decide these yourself, or raise the reviewer's token_budget."),
    "guardrail": ("A guardrail stopped it", "Decide these records yourself."),
    "budget": ("The budget is spent", "Start again to spend more."),
    "internal": ("An unexpected error", "Run again. If it happens again, please report it."),
}


class CallFailed(ModelError):
    """One request gave nothing usable."""

    def __init__(self, cause: str, message: str, retry_after: float | None = None, parameter: str = "") -> None:
        title, cure = CAUSES[cause]
        super().__init__(f"{title}. {cure} ({message})")
        self.cause = cause
        self.message = message
        self.retry_after = retry_after
        self.parameter = parameter  # the one that the model would not take


class Request(NamedTuple):
    messages: list[Message]
    schema: dict[str, Any] | None = None
    decision: dict[str, Any] | None = None  # a decision model's state and questions, in place of messages
    tools: list[dict[str, Any]] | None = None
    tool_choice: str | dict[str, Any] | None = None

    def text(self) -> str:
        return json.dumps({key: value for key, value in self._asdict().items() if value}, ensure_ascii=False)

    @property
    def images(self) -> int:
        parts = (
            part for message in self.messages if isinstance(message["content"], list) for part in message["content"]
        )
        return sum(part["type"] == "image_url" for part in parts)

    def readable(self) -> list[Message]:
        """The messages for a person to read, each as one text."""
        if self.decision:
            return [{"role": role, "content": _as_text(part)} for role, part in self.decision.items()]
        return [message | {"content": _as_text(message["content"])} for message in self.messages]


def _as_text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text") or f"[image: {part['image_url']['url'][:80]}]" for part in content)
    return (content or "") if isinstance(content, str | None) else json.dumps(content, indent=2, ensure_ascii=False)


@dataclass(slots=True)
class Reply:
    text: str
    finish_reason: str = "stop"
    refusal: str = ""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    thinking: list[dict[str, Any]] = field(default_factory=list)  # some providers want it back with the tool results
    call_id: int = 0
    usage: tuple[int | None, int | None, float | None] = (
        0,
        0,
        0.0,
    )  # tokens in and out, and cost: nothing, if it was reused

    def saved(self) -> str:
        names = ("finish_reason", "refusal", "tool_calls", "thinking")
        return json.dumps({"text": self.text} | {name: value for name in names if (value := getattr(self, name))})

    def shortfall(self) -> CallFailed | None:
        """Why this reply could not have held an answer, if there is such a reason."""
        if self.finish_reason == "content_filter" and not self.refusal:
            return CallFailed("content_filter", "The provider's content filter stopped the answer.")
        if self.refusal or _REFUSAL.match(self.text):
            return CallFailed("refusal", (self.refusal or self.text)[:300])
        if self.finish_reason == "length":
            return CallFailed("cut_off", "The answer reached its limit of tokens before it was complete.")
        return None


class Received(NamedTuple):
    reply: Reply
    served_model: str
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    reasoning_tokens: int | None
    cost: float | None


_REFUSAL = re.compile(
    r"\s*(I['’]m sorry|I am sorry|Sorry)?[, ]*(but )?I (can['’]?t|cannot|won['’]t|am unable to|am not able to) "
    r"(help|assist|comply)[^{]*$",
    re.I,
)
