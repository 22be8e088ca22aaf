"""What can stop a conversation before its answer: guardrails, and the size of its context."""

import json
from collections.abc import Sequence
from typing import Literal

from workbench.models.exchange import Message, Request
from workbench.reviewing import user_code
from workbench.reviewing.brief import Brief

MASKED = "[This result was hidden to save room. Call the tool again if you need it.]"


class Stopped(Exception):
    """The record goes to a person. `reason` is step_limit, token_budget or guardrail."""

    def __init__(self, reason: str, message: str = "") -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


def guards(brief: Brief, side: Literal["input", "output"]) -> bool:
    agent = brief.reviewer.agent
    return bool(getattr(agent, f"blocked_{side}") or getattr(agent, f"{side}_guardrails"))


async def guard(brief: Brief, side: Literal["input", "output"], text: str) -> None:
    """A guardrail lets a text pass by returning None or True. One that raises stops it too."""
    agent = brief.reviewer.agent
    for phrase in getattr(agent, f"blocked_{side}"):
        if " ".join(phrase.casefold().split()) in " ".join(text.casefold().split()):
            raise Stopped("guardrail", f'The {side} holds the blocked phrase "{phrase}".')
    for name in getattr(agent, f"{side}_guardrails"):
        try:
            objection = await user_code.call(brief.code[name], text)
        except Exception as error:  # noqa: BLE001 - the user's own code
            objection = f"it raised {type(error).__name__}"
        if objection is not None and objection is not True:
            raise Stopped("guardrail", f"The {side} guardrail {name} stopped it: {objection or 'no reason given'}.")


def tokens(request: Request) -> int:
    """An estimate, at four characters a token."""
    return len(request._replace(messages=request.readable()).text()) // 4


def masked(messages: Sequence[Message], keep: int) -> list[Message]:
    """With all but the last `keep` tool results hidden. Those that the model has not seen yet always stay."""
    asked = max((n for n, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    old = [n for n, message in enumerate(messages) if message["role"] == "tool"][: -keep or None]
    return [each | {"content": MASKED} if n in old and n < asked else each for n, each in enumerate(messages)]


def as_notes(messages: Sequence[Message]) -> str:
    return "\n\n".join(
        "Called: " + json.dumps([call["function"] for call in calls], ensure_ascii=False)
        if (calls := message.get("tool_calls"))
        else str(message["content"])
        for message in messages
    )
