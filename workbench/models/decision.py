"""One reviewer's connection to a decision model, in either dialect. Each `send` is exactly one request.

LiteLLM's client for these throws away a whole paid response when one question is refused, so this posts for itself.
"""

import asyncio
import json
import os
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import httpx

from workbench.errors import ProtocolError
from workbench.models import faults
from workbench.models.exchange import Admit, CallFailed, OnText, Received, Reply, Request
from workbench.protocol import Price, Reviewer


class _Service(NamedTuple):
    base: str = ""
    path: str = "/v1/systemone"
    keys: tuple[str, ...] = ()
    requests_per_minute: float | None = None


_SERVICES = {
    "typesafe": _Service("https://api.typesafe.ai", keys=("TYPESAFE_API_KEY",), requests_per_minute=1000),
    "openrouter": _Service("https://openrouter.ai/api", keys=("OPENROUTER_API_KEY",), requests_per_minute=1000),
    "perplexity": _Service(
        "https://api.perplexity.ai", "/v1/decisions", ("PERPLEXITY_API_KEY", "PERPLEXITYAI_API_KEY"), 500
    ),
    "openai": _Service("https://api.openai.com", "/v1/decisions", ("OPENAI_API_KEY",)),
    "ollama": _Service("http://127.0.0.1:11434"),
    **dict.fromkeys(("hosted_vllm", "lm_studio"), _Service()),
}
# USD per million input tokens, by the start of a model's name. Output is free.
_PRICES = {"typesafe/jev": 0.042, "perplexity/pplx-decider": 0.02, "openai/gpt-6-luna": 0.10, "ollama/": 0.0}
_RETRIED = (408, 429, 500, 502, 503, 504, 529)


@cache
def _client() -> httpx.AsyncClient:
    return httpx.AsyncClient(timeout=None, limits=httpx.Limits(max_connections=None, max_keepalive_connections=100))


class _Refused(Exception):
    """An HTTP error, in the shape that `faults` reads."""

    def __init__(self, response: httpx.Response) -> None:
        self.response, self.status_code = response, response.status_code
        self.message = f"HTTP {response.status_code}: {response.text[:1000]}"


class DecisionModel:
    max_tokens = 0
    thinks = False

    def __init__(self, reviewer: Reviewer) -> None:
        prefix, _, rest = reviewer.model.partition("/")
        self.provider, self.name = (prefix, rest) if prefix in _SERVICES and rest else ("", reviewer.model)
        self._service = service = _SERVICES.get(self.provider, _Service())
        base = reviewer.api_base or service.base
        if not base:
            raise ProtocolError(
                f'Reviewer "{reviewer.name}" has an unknown decision model, "{reviewer.model}". Begin its name with '
                "typesafe/, openrouter/, perplexity/ or openai/, or give your own server's address (api_base)."
            )
        whole = base.endswith(("/systemone", "/decisions"))
        self._url = base if whole else base.removesuffix("/v1") + service.path
        if not (reviewer.api_base or reviewer.requests_per_minute):
            reviewer = reviewer.replace(requests_per_minute=service.requests_per_minute)
        self.reviewer = reviewer
        self.endpoint = (reviewer.api_base or self.provider).removesuffix("/v1")
        listed = [rate for start, rate in _PRICES.items() if reviewer.model.startswith(start)]
        self.price = reviewer.price or (Price(input=listed[0], output=0) if listed else None)
        self._key = ""

    def unlock(self, key: str | None) -> None:
        """An address of the user's own is never sent a provider's key."""
        reviewer = self.reviewer
        names = [reviewer.api_key_env] if reviewer.api_key_env else () if reviewer.api_base else self._service.keys
        self._key = next(filter(None, (key, *map(os.environ.get, names))), "").strip()
        if names and not self._key:
            raise faults.no_key(reviewer.name, names)

    def drop(self, parameter: str, warn: Callable[[str], None]) -> None:
        """It has no parameter that could be left out."""

    def times_billed(self, request: Request) -> int:
        """Perplexity charges for the whole state again with each question."""
        return len(request.decision["questions"]) if request.decision and self.provider == "perplexity" else 1

    async def send(self, request: Request, admit: Admit, on_text: OnText | None = None) -> Received:
        assert request.decision
        body = {
            "model": self.name,
            **(_as_openai(**request.decision) if self.provider == "openai" else request.decision),
        }
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        secrets, client = [self._key] if len(self._key) > 5 else [], _client()
        await admit()
        try:
            async with asyncio.timeout(self.reviewer.timeout):
                response = await client.post(self._url, json=body, headers=headers)
        except TimeoutError:
            raise CallFailed("timeout", f"No answer came in {self.reviewer.timeout:g} seconds.") from None
        except (httpx.HTTPError, UnicodeError) as error:
            cause = "unreachable" if isinstance(error, httpx.ConnectError) else "dropped"
            raise CallFailed(cause, type(error).__name__) from None  # its text can hold the key
        if response.status_code != 200:
            failure = faults.classify(_Refused(response), (), secrets)
            final = failure.cause == "server_error" and response.status_code not in _RETRIED
            raise CallFailed("bad_request", failure.message) if final else failure
        return self._received(faults.redact(response.text, secrets))

    def _received(self, text: str) -> Received:
        try:
            body = _table(json.loads(text))
        except (ValueError, RecursionError):
            body = {}
        usage = _table(body.get("usage"))
        taken, given = _amount(usage.get("input_tokens")), _amount(usage.get("output_tokens"))
        cost = _amount(_table(usage.get("cost")).get("total_cost", usage.get("cost")))
        if cost is None and self.price and (taken is not None or not self.price.input):
            cost = self.price.cost(taken or 0, given or 0)
        tokens: tuple[int | None, int | None] = (None, None) if taken is None else (int(taken), int(given or 0))
        return Received(
            Reply(json.dumps(body.get("answers"))), str(body.get("model") or self.name), *tokens, 0, 0, cost
        )


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _amount(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < 1e12 else None


def _as_openai(state: Any, questions: dict[str, dict[str, Any]]) -> dict[str, Any]:
    listed = []
    for name, question in questions.items():
        entry, options = {"name": name, "type": question["type"]}, question.get("criteria") or {}
        lines = [question["instructions"]]
        if question["type"] == "noul":
            entry["type"] = "predicate"
            lines += [f"{side.capitalize()} means: {meaning}" for side, meaning in options.items() if meaning]
        elif question["type"] == "choice":
            entry["choices"] = [
                {"value": key} | ({"description": text} if text else {}) for key, text in options.items()
            ]
        else:
            entry["levels"] = [{"label": level} for level in options]
        listed.append(entry | {"instructions": "\n".join(lines)})
    return {"input": state if isinstance(state, str) else json.dumps(state, ensure_ascii=False), "questions": listed}
