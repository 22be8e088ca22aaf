"""One reviewer's connection to its model, through LiteLLM. Each `send` is exactly one request."""

import asyncio
import json
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from workbench.errors import ProtocolError
from workbench.models import faults, shortcuts
from workbench.models.exchange import CallFailed, OnText, Received, Reply, Request
from workbench.models.runtime import litellm
from workbench.protocol import Price, Reviewer

_MAX_TOKENS = 2000
_MAX_TOKENS_THINKING = 8000  # thinking counts against the limit
# Sent to an endpoint that needs no key, because LiteLLM would otherwise send it the provider's real one.
_NO_KEY = "no-key-needed"
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
_ESSENTIAL = ("max_completion_tokens", "tools", "tool_choice", "stream")
_KEYLESS = ("ollama", "ollama_chat", "lm_studio", "hosted_vllm", "bedrock", "vertex_ai", "sagemaker")


class _Gate:
    """Holds one request until it is admitted, and only then starts its clock."""

    def __init__(self, admit: shortcuts.Hook, seconds: float) -> None:
        self._admit: shortcuts.Hook | None = admit
        self._seconds = seconds
        self.clock = asyncio.timeout(None)
        self.refusal: Exception | None = None  # kept, because LiteLLM turns it into an error of its own
        self.met_at_post = False

    async def enter(self) -> None:
        if self.refusal:
            raise self.refusal
        admit, self._admit = self._admit, None
        if admit:
            try:
                await admit()
            except Exception as error:
                self.refusal = error
                raise
            self.clock.reschedule(asyncio.get_running_loop().time() + self._seconds)

    async def before_post(self) -> None:
        self.met_at_post = True
        await self.enter()


class ChatModel:
    def __init__(self, reviewer: Reviewer) -> None:
        self.reviewer = reviewer
        self.name, self.provider = _route(reviewer)
        self._listed = _listing(self.name)
        self._key: str | None = None
        arguments = dict(reviewer.model_args)
        if isinstance(reviewer.thinking, int):
            arguments["thinking"] = {"type": "enabled", "budget_tokens": reviewer.thinking}
        elif reviewer.thinking:
            arguments["reasoning_effort"] = reviewer.thinking
        if reviewer.image_column and self._listed and not (self._listed.get("supports_vision") or reviewer.api_base):
            raise ProtocolError(
                f'"image_column" of reviewer "{reviewer.name}": {reviewer.model} takes no images. Choose another.'
            )
        self.thinks = bool(
            self._listed.get("supports_reasoning") or {"reasoning_effort", "thinking"} & arguments.keys()
        )
        limits: list[Any] = [arguments.pop(name) for name in _TOKEN_LIMITS if name in arguments]
        usual = _MAX_TOKENS_THINKING if self.thinks else _MAX_TOKENS
        if isinstance(reviewer.thinking, int):
            usual = reviewer.thinking + _MAX_TOKENS
        self.max_tokens = int(limits[0]) if limits else usual
        timeout: Any = arguments.pop("timeout", reviewer.timeout)
        self._timeout = float(timeout)
        self._arguments = arguments
        plain_list_price = self.provider == "openai" and self.price and "service_tier" not in arguments
        self._simple_price = bool(reviewer.price or plain_list_price)
        self._limit_name = "max_tokens"
        self._dropped: set[str] = set()
        self._prepares_ahead = False
        self._preparing = asyncio.Lock()

    @property
    def endpoint(self) -> str:
        """Reviewers with the same endpoint share its limits."""
        return (self.reviewer.api_base or self.provider).removesuffix("/v1")

    @cached_property
    def price(self) -> Price | None:
        """The reviewer's own price, else LiteLLM's."""
        if self.reviewer.price:
            return self.reviewer.price
        rates = [self._listed.get(f"{side}_cost_per_token") for side in ("input", "output")]
        if not any(rates) and not (self.provider.startswith("ollama") and "cloud" not in self.name):
            return None
        cached = self._listed.get("cache_read_input_token_cost")
        return Price(input=(rates[0] or 0) * 1e6, output=(rates[1] or 0) * 1e6, cached_input=cached and cached * 1e6)

    def unlock(self, key: str | None) -> None:
        """Find the key: the one given, else the variable that the reviewer names, else the provider's own."""
        reviewer = self.reviewer
        variable = reviewer.api_key_env or ("AZURE_API_KEY" if self.provider == "azure" else None)
        self._key = (key or os.environ.get(variable or "", "")).strip() or None
        if self._key:
            return
        if variable:
            missing = [variable]
        elif reviewer.api_base:
            self._key = None if self.provider.startswith("ollama") else _NO_KEY
            return
        elif self.provider in _KEYLESS:
            return
        else:
            self._key = os.environ.get(f"{self.provider.upper()}_API_KEY", "").strip() or None
            missing = [] if self._key else litellm.validate_environment(self.name)["missing_keys"]
        if missing:
            raise faults.no_key(reviewer.name, missing)

    def times_billed(self, request: Request) -> int:
        return 1

    def drop(self, parameter: str, warn: Callable[[str], None]) -> None:
        """Stop sending a parameter that the model rejects."""
        if parameter == "max_tokens":
            self._limit_name = "max_completion_tokens"  # a limit is always sent: the budget rests on it
        elif parameter not in self._dropped:
            self._dropped.add(parameter)
            warn(f'The model of reviewer "{self.reviewer.name}" does not take {parameter}, so it was left out.')

    def _options(self, request: Request) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        options: dict[str, Any] = {name: value for name, value in self._arguments.items() if name not in self._dropped}
        messages = [dict(message) for message in request.messages]
        if request.schema and "response_format" in self._dropped:
            schema = {
                "role": "system",
                "content": f"Answer in JSON that fits this schema: {json.dumps(request.schema)}",
            }
            if messages[0]["role"] == "system":
                schema["content"] = f"{messages.pop(0)['content']}\n\n{schema['content']}"
            messages.insert(0, schema)
        elif request.schema:
            wrapped = {"name": "answer", "schema": request.schema, "strict": True}
            options["response_format"] = {"type": "json_schema", "json_schema": wrapped}
        options |= {name: value for name in ("tools", "tool_choice") if (value := getattr(request, name))}
        options[self._limit_name] = self.max_tokens
        return messages, options

    async def send(self, request: Request, admit: shortcuts.Hook, on_text: OnText | None = None) -> Received:
        """Nothing is sent until `admit` returns. What it raises is raised here. `on_text` makes it stream."""
        messages, options = self._options(request)
        if on_text:
            options["stream"] = True
            options |= {} if "stream_options" in self._dropped else {"stream_options": {"include_usage": True}}
        secrets = [self._key] if self._key and self._key != _NO_KEY and len(self._key) > 5 else []
        route = {"model": self.name, "api_base": self.reviewer.api_base, "api_key": self._key}
        arguments = {"messages": messages, "timeout": self._timeout, "max_retries": 0, **route, **options}
        # LiteLLM's timeout is for each read; this one also ends an answer that trickles for ever.
        gate = _Gate(admit, self._timeout + 1)
        try:
            async with gate.clock:
                if self._prepares_ahead:
                    await self._give_way()
                else:
                    await gate.enter()
                priced = self._simple_price and not on_text
                arguments = shortcuts.lighten(self.provider, arguments, priced, gate.before_post)
                try:
                    response = await litellm.acompletion(**arguments)
                    if on_text:
                        response = await _gathered(response, lambda text: on_text(faults.redact(text, secrets)))
                except Exception:
                    await gate.enter()  # an attempt that fails while it is prepared is in the ledger too
                    raise
                await gate.enter()
        except Exception as error:  # noqa: BLE001 - LiteLLM's errors share no base class
            if gate.refusal:
                raise gate.refusal from None
            optional = [name for name in options if name not in _ESSENTIAL]
            raise faults.classify(error, optional, secrets) from None
        # Once this route is seen to stop at the gate, requests are prepared while they wait for their turn.
        self._prepares_ahead = gate.met_at_post
        return self._received(response, secrets)

    async def _give_way(self) -> None:
        """Preparing a request blocks the loop for milliseconds, so answers and admitted requests go first."""
        async with self._preparing:
            for _ in range(10):  # more passes of the loop than it takes to save an answer and send the next request
                await asyncio.sleep(0)

    def _received(self, response: Any, secrets: list[str]) -> Received:
        if not response or not response.choices:
            raise CallFailed("server_error", "The reply held no answer.")
        choice = response.choices[0]
        extra = getattr(choice.message, "provider_specific_fields", None) or {}
        text, refusal = choice.message.content or "", extra.get("refusal") or getattr(choice.message, "refusal", "")
        calls = json.dumps([call.model_dump(exclude_none=True) for call in choice.message.tool_calls or ()])
        for secret in secrets:
            text, refusal, calls = ((each or "").replace(secret, "[key]") for each in (text, refusal, calls))
        reply = Reply(text.encode(errors="replace").decode(), choice.finish_reason or "stop", refusal or "")
        if calls != "[]":
            reply.tool_calls = json.loads(json.dumps(json.loads(calls), ensure_ascii=False).encode(errors="replace"))
            reply.thinking = list(getattr(choice.message, "thinking_blocks", None) or ())
        served = response.model or self.name
        usage = getattr(response, "usage", None)
        own = self.reviewer.price
        if not usage or not (usage.prompt_tokens or usage.completion_tokens):
            return Received(reply, served, None, None, None, None, 0.0 if own and not own.input + own.output else None)
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        reasoning = getattr(usage.completion_tokens_details, "reasoning_tokens", 0) or 0
        # LiteLLM knows the discounts for cached tokens, but gives 0 for some models that it has no price for.
        cost = None if own else response._hidden_params.get("response_cost") or None
        if cost is None and (price := self.price):
            cost = price.cost(usage.prompt_tokens, usage.completion_tokens, cached)
        return Received(reply, served, usage.prompt_tokens, usage.completion_tokens, cached, reasoning, cost)


async def _gathered(stream: Any, on_text: OnText) -> Any:
    chunks, text = [], ""
    async for chunk in stream:
        chunks.append(chunk)
        if chunk.choices and (piece := chunk.choices[0].delta.content):
            text += piece
            on_text(text)
    return litellm.stream_chunk_builder(chunks)


def _route(reviewer: Reviewer) -> tuple[str, str]:
    """The model's name for LiteLLM, and its provider."""
    prefix = reviewer.model.partition("/")[0]
    if "/" in reviewer.model and prefix in litellm.provider_list:
        return reviewer.model, prefix
    try:
        return reviewer.model, litellm.get_llm_provider(reviewer.model)[1]
    except litellm.BadRequestError:
        if reviewer.api_base:
            return f"openai/{reviewer.model}", "openai"
        raise ProtocolError(
            f'Reviewer "{reviewer.name}" has an unknown model, "{reviewer.model}". Write it as provider/model, '
            "such as openai/gpt-4o-mini, or give the address of an OpenAI-compatible server (api_base)."
        ) from None


def _listing(name: str) -> dict[str, Any]:
    """The model's entry in LiteLLM's price list, without asking any server."""
    return dict(litellm.model_cost.get(name) or litellm.model_cost.get(name.partition("/")[2]) or {})
