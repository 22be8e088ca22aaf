"""The one loop: ask, run any tools that are called, and validate. It keeps no state between uses, and is bounded."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from workbench.models.exchange import CallFailed, Message, OnText, Reply, Request
from workbench.protocol.templates import fill
from workbench.records import Record
from workbench.reviewing import events, limits, schemas, user_code
from workbench.reviewing.brief import Brief
from workbench.reviewing.limits import Stopped
from workbench.reviewing.tools import Result, Toolbox

T = TypeVar("T")
_CALLS_A_STEP = 8


class Line(Protocol):
    """The loop's way to a model. Whatever is behind it keeps the ledger, the limits and the budget."""

    async def ask(self, request: Request, step: str = "", on_text: OnText | None = None) -> Reply: ...

    async def reject(self, reply: Reply, cause: str, message: str) -> None: ...

    def recall(self, reply: Reply, position: int) -> str | None:
        """What a tool gave for this reply before, so that a resumed review takes the same path and buys nothing."""

    async def keep(self, reply: Reply, position: int, result: str) -> None: ...

    def shared(self) -> "Line":
        """For requests that are the same for every record."""


@dataclass
class Work:
    """One review, or one answer in a chat, with its steps so far."""

    brief: Brief
    line: Line
    record: Record
    tools: Toolbox = field(default_factory=dict)
    emit: Callable[[events.Event], None] = lambda event: None
    on_text: OnText | None = None  # given, the answer is streamed to it
    steps: list[dict[str, Any]] = field(default_factory=list)
    read: bool = False  # a tool has shown the model something of a document

    async def ask(self, request: Request, part: str) -> Reply:
        self.emit(events.Step(len(self.steps) + 1, part))
        step = {"gatherer": "gather"}.get(part.split()[0], part)
        reply = await self.line.ask(request, step, self.on_text if part == "agent" else None)
        self.steps.append({"part": part, "text": reply.text, "calls": [], "note": ""})
        self.emit(events.Usage(*reply.usage))
        return reply


async def converse(
    work: Work,
    opening: Request,
    read: Callable[[str], T],
    part: str = "agent",
    max_steps: int = 0,
    at_limit: str = "",
    tools: Toolbox | None = None,
) -> T:
    """What `read` makes of the final answer. Raises Stopped at a limit, and CallFailed if there is no valid answer."""
    brief, agent = work.brief, work.brief.reviewer.agent
    tools, max_steps, at_limit = (
        work.tools if tools is None else tools,
        max_steps or agent.max_steps,
        at_limit or agent.at_limit,
    )
    if limits.guards(brief, "input"):
        await limits.guard(
            brief, "input", "\n".join(each["content"] for each in opening.readable() if each["role"] != "system")
        )
    opening = opening._replace(tools=[tool.definition for tool in tools.values()]) if tools else opening
    since: list[Message] = []  # tool calls and their results
    correction: list[Message] = []
    steps = repairs = 0
    while True:
        request = opening
        if tools or agent.context_checks or "token_budget" in agent.model_fields_set:
            since, request = await _fitted(work, opening, since)
        if closing := steps >= max_steps:
            if at_limit != "answer":
                return await _fall_back(work, request, read, part, tools)
            told = {"role": "user", "content": brief.prompts["closing"]}
            request = request._replace(messages=[*request.messages, told], tool_choice="none")
        reply = await work.ask(
            request._replace(messages=[*request.messages, *correction]) if correction else request, part
        )
        if reply.tool_calls and tools:
            if closing:
                raise Stopped("step_limit")
            since, correction, steps = [*since, *await _use_tools(work, reply, tools)], [], steps + 1
            continue
        try:
            # Prose has no schema to show that it was cut off or refused.
            if not (opening.schema or opening.decision) and (shortfall := reply.shortfall()):
                raise shortfall
            answer = read(reply.text)
        except CallFailed as failed:
            failure = failed
        except schemas.InvalidAnswer as invalid:
            failure = reply.shortfall() or CallFailed("invalid_answer", f"The answer could not be used: {invalid}")
            correction = brief.correction(reply.text, str(invalid)) if opening.schema else []
        else:
            try:
                await limits.guard(
                    brief,
                    "output",
                    reply.text + json.dumps(answer, ensure_ascii=False) if limits.guards(brief, "output") else "",
                )
            except Stopped:
                work.steps[-1]["text"] = "[withheld by a guardrail]"
                raise
            return answer
        await work.line.reject(reply, failure.cause, failure.message)
        if failure.cause != "invalid_answer" or repairs == brief.reviewer.max_retries:
            raise failure
        repairs += 1


async def _use_tools(work: Work, reply: Reply, tools: Toolbox) -> list[Message]:
    calls, results = [], []
    for position, call in enumerate(reply.tool_calls[:_CALLS_A_STEP]):
        name, arguments = call["function"].get("name") or "", call["function"].get("arguments") or ""
        result = await _use_tool(work, tools, name, arguments, reply, position)
        # Providers refuse a history that holds arguments which are not JSON.
        sound = arguments if schemas.is_object(arguments) else "{}"
        calls.append(
            call
            | {"id": call.get("id") or f"call_{position}", "function": {"name": name or "unknown", "arguments": sound}}
        )
        results.append({"role": "tool", "tool_call_id": calls[-1]["id"], "content": result.text})
    said = {"role": "assistant", "content": reply.text or None, "tool_calls": calls}
    return [said | ({"thinking_blocks": reply.thinking} if reply.thinking else {}), *results]


async def _use_tool(
    work: Work, tools: Toolbox, name: str, arguments: str, reply: Reply | None, position: int
) -> Result:
    work.emit(events.ToolCall(name, arguments))
    if reply and (kept := work.line.recall(reply, position)):
        result = Result(*json.loads(kept))
    else:
        result = Result(f"Error: there is no such tool. Use one of: {', '.join(tools)}.", error=True)
        if name in tools:
            result = await tools[name].run(arguments, deepcopy(work.record))
        if reply:
            await work.line.keep(reply, position, json.dumps(result))
    await limits.guard(work.brief, "input", result.text)
    work.read = work.read or result.read
    work.steps[-1]["calls"].append({"name": name, "arguments": arguments, "result": result.text, "error": result.error})
    work.emit(events.ToolResult(name, result.text, result.error))
    return result


async def _fall_back(work: Work, request: Request, read: Callable[[str], T], part: str, tools: Toolbox) -> T:
    """At the step limit, the set message or the named tool's result stands in for the answer, if it can."""
    agent = work.brief.reviewer.agent
    text = agent.fallback_message
    if name := agent.fallback_tool:
        reply, arguments = None, json.dumps(agent.fallback_arguments)
        if agent.fallback_arguments is None:
            forced = {"type": "function", "function": {"name": name}}
            reply = await work.ask(request._replace(schema=None, tool_choice=forced), part)
            arguments = next(
                (c["function"]["arguments"] for c in reply.tool_calls if c["function"]["name"] == name), ""
            )
        result = await _use_tool(work, tools, name, arguments, reply, 0)
        if result.error:
            raise Stopped("step_limit", result.text[:300])
        text = result.text
    try:
        answer = read(text)
    except schemas.InvalidAnswer:
        raise Stopped("step_limit", text) from None
    await limits.guard(work.brief, "output", text)
    return answer


async def _fitted(work: Work, opening: Request, since: list[Message]) -> tuple[list[Message], Request]:
    """The conversation within its token budget: masked, else compacted, else stopped."""
    brief, agent = work.brief, work.brief.reviewer.agent

    def whole() -> Request:
        return opening._replace(messages=[*opening.messages, *since])

    def note(what: str) -> None:
        work.steps[-1]["note"] = what

    if agent.keep_results and (shorter := limits.masked(since, agent.keep_results)) != since:
        since = shorter
        note("Older tool results were masked.")
    latest = max((n for n, message in enumerate(since) if message.get("tool_calls")), default=0)
    if latest and limits.tokens(whole()) > agent.token_budget:
        if agent.compact:
            task = f"{opening.readable()[-1]['content'][-2000:]}\n\n"
            asked = task + fill(brief.prompts["compact"], notes=limits.as_notes(since[:latest]))
            summary = (await work.ask(Request([{"role": "user", "content": asked}]), "compact")).text
            since = [{"role": "user", "content": f"<notes>\n{summary}\n</notes>"}, *since[latest:]]
        else:
            since = limits.masked(since, 0)
        note("The context was over its budget, and was " + ("compacted." if agent.compact else "masked."))
    request = whole()
    for name in agent.context_checks:
        try:
            messages = await user_code.call(brief.code[name], deepcopy(request.messages))
        except Exception as error:
            raise Stopped("guardrail", f"The context check {name} stopped it: {error!r}"[:300]) from error
        request = request._replace(messages=messages) if isinstance(messages, list) else request
    if (size := limits.tokens(request)) > agent.token_budget:
        raise Stopped("token_budget", f"The next request would hold about {size:,} tokens. Raise the token_budget.")
    return since, request
