"""The fields that say which model answers and within which limits, for a reviewer or a named role."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from workbench.components.forms import Field, Values, both, given, holds
from workbench.errors import ProtocolError
from workbench.protocol import Price, Role
from workbench.protocol.reviewer import KEYWORDS, SEMANTIC


class Provider(NamedTuple):
    prefix: str
    example: str
    address: str | None = None  # an example, where one can be given
    api: str = "chat"


COMPATIBLE, OTHER = "OpenAI-compatible address", "Another LiteLLM provider"
SELF_HOSTED = "Decision model: self-hosted address"
COLUMN, ROLE = "A column of my data", "One of my named roles"
PROVIDERS = {
    "OpenAI": Provider("openai/", "gpt-4o-mini"),
    "Anthropic": Provider("anthropic/", "claude-haiku-4-5"),
    "Gemini": Provider("gemini/", "gemini-2.5-flash"),
    "Azure": Provider("azure/", "your deployment's name", "https://your-resource.openai.azure.com"),
    "OpenRouter": Provider("openrouter/", "meta-llama/llama-3.3-70b-instruct"),
    "Ollama": Provider("ollama_chat/", "llama3.1", "http://127.0.0.1:11434"),
    COMPATIBLE: Provider("openai/", "the name that the server uses", "http://127.0.0.1:8000/v1"),
    OTHER: Provider("", "provider/model", "optional"),
    "Decision model: TypeSafe": Provider("typesafe/", "jev-latest", api="decision"),
    "Decision model: OpenRouter": Provider("openrouter/", "~typesafe/jev-latest", api="decision"),
    "Decision model: Perplexity": Provider("perplexity/", "pplx-decider-v1.1-27b", api="decision"),
    "Decision model: OpenAI": Provider("openai/", "gpt-6-luna", api="decision"),
    SELF_HOSTED: Provider("", "the name that the server uses", "http://127.0.0.1:8000/v1", "decision"),
}
EMBEDDED = {"Embedded: similar meaning (free)": SEMANTIC, "Embedded: similar wording (free)": KEYWORDS}
LIMITS = "Model and limits"
_NEED_AN_ADDRESS = ("Azure", COMPATIBLE, SELF_HOSTED)
_ARGUMENTS = {"temperature": (int, float), "max_tokens": (int,)}
_PRICES = {"input_price": "input", "output_price": "output", "cached_price": "cached_input"}
_THINKING = {
    "": "As the provider decides",
    **{effort: effort.capitalize() for effort in ("none", "minimal", "low", "medium", "high")},
    "tokens": "A number of tokens",
}


def names_model(values: Values) -> bool:
    return values["provider"] in PROVIDERS


def calls_model(values: Values) -> bool:
    return names_model(values) or values["provider"] == ROLE


def is_decision(values: Values) -> bool:
    if values["provider"] == ROLE:
        return bool(values["roles"].get(values["role"], Role()).api == "decision")
    return names_model(values) and PROVIDERS[values["provider"]].api == "decision"


def is_chat(values: Values) -> bool:
    return calls_model(values) and not is_decision(values)


def _example(part: str) -> Callable[[Values], str]:
    return lambda values: getattr(PROVIDERS.get(values["provider"]), part, None) or ""


ESSENTIALS = (
    Field("model", "Model", applies=names_model, example=_example("example")),
    Field(
        "api_base",
        "Endpoint address",
        applies=lambda values: bool(_example("address")(values)),
        example=_example("address"),
    ),
    Field(
        "key",
        "API key",
        "secret",
        "Kept in memory only. Leave it blank to use the one in the environment.",
        applies=calls_model,
    ),
)
_OF_CHAT = (
    Field("temperature", "Temperature", "number", "0 varies least. Blank leaves it to the provider."),
    Field("max_tokens", "Longest answer, in tokens", "whole"),
    Field("thinking", "Thinking effort", "choice", "For models that think before they answer.", _THINKING),
    Field("thinking_tokens", "Tokens for thinking", "whole", "1024 or more.", applies=holds("thinking", "tokens")),
    Field("model_args", "Other model arguments, as JSON", example='{"seed": 1}'),
)
_OF_ANY = (
    Field("max_concurrent_requests", "Requests at once", "whole"),
    Field("max_retries", "Times to ask again after an invalid answer", "whole"),
    Field("input_price", "Input price, USD per million tokens", "number", "Blank uses the list price."),
    Field("output_price", "Output price, USD per million tokens", "number", "0 and 0 mean free."),
    Field("cached_price", "Cached input price, USD per million tokens", "number", "Blank means no discount."),
    Field("timeout", "Seconds to wait for an answer", "number"),
    Field("requests_per_minute", "Most requests a minute", "number"),
    Field("tokens_per_minute", "Most tokens a minute", "number"),
    Field("api_key_env", "Environment variable that holds the key"),
)
OPTIONS = tuple(
    replace(field, group=LIMITS, applies=both(test, field.applies))
    for fields, test in ((_OF_ANY, calls_model), (_OF_CHAT, is_chat))
    for field in fields
)
_DIRECT = ["api_base", *(field.key for field in _OF_ANY if field.key in Role.model_fields)]


def _provider(role: Role) -> str:
    fitting = (
        name
        for name, provider in PROVIDERS.items()
        if provider.api == role.api
        and role.model.startswith(provider.prefix)
        and (provider.address if role.api_base else name not in _NEED_AN_ADDRESS)
    )
    return next(fitting, SELF_HOSTED)


def values_of(role: Role) -> dict[str, Any]:
    provider, arguments = _provider(role), dict(role.model_args)
    values = {key: getattr(role, key) for key in _DIRECT}
    values |= {
        key: arguments.pop(key) if type(arguments.get(key)) in sorts else None for key, sorts in _ARGUMENTS.items()
    }
    values |= {key: getattr(role.price, part, None) for key, part in _PRICES.items()}
    counted = isinstance(role.thinking, int)
    return values | {
        "provider": provider,
        "model": role.model.removeprefix(PROVIDERS[provider].prefix),
        "key": "",
        "model_args": json.dumps(arguments) if arguments else "",
        "thinking": "tokens" if counted else role.thinking or "",
        "thinking_tokens": role.thinking if counted else 2048,
    }


def check(values: Values, before: Values | None = None) -> None:
    """Ask for what is missing in the form's words. An endpoint that is untouched is left as it was."""
    provider = PROVIDERS.get(values["provider"])
    if not provider or (
        before and all((values[k] or "") == (before[k] or "") for k in ("provider", "model", "api_base"))
    ):
        return
    if not values["model"].strip() and (provider.api == "chat" or provider.address):
        raise ProtocolError(f"Give the model's name, for example: {provider.example}.")
    if values["provider"] in _NEED_AN_ADDRESS and not (values["api_base"] or "").strip():
        raise ProtocolError(f"Give the endpoint's address, for example: {provider.address}.")


def settings_of(values: Values) -> dict[str, Any]:
    typed = given((*ESSENTIALS, *OPTIONS), values)
    settings = {key: typed[key] for key in _DIRECT if key in typed}
    if provider := PROVIDERS.get(values["provider"]):
        model = typed.get("model", "").strip() or provider.example
        # A router's own model names can begin with a provider's, as in openai/gpt-oss-20b.
        model = model if values["provider"] == COMPATIBLE else model.removeprefix(provider.prefix)
        settings |= {"model": provider.prefix + model, "api": provider.api}
    settings["model_args"] = _json_object(typed.get("model_args", "{}")) | {
        k: typed[k] for k in _ARGUMENTS if k in typed
    }
    settings["thinking"] = (
        typed.get("thinking_tokens", 0) if typed.get("thinking") == "tokens" else typed.get("thinking")
    )
    if prices := {part: typed[key] for key, part in _PRICES.items() if key in typed}:
        if not {"input", "output"} <= prices.keys():
            raise ProtocolError("Give both the input price and the output price, or neither.")
        settings["price"] = Price(**prices)
    return settings


def _json_object(source: str) -> dict[str, Any]:
    try:
        value = json.loads(source)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ProtocolError('The other model arguments must be a JSON object, such as {"seed": 1}.')
    return value
