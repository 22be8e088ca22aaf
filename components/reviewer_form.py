"""The reviewer form, described once for the app and the notebook: its fields, and values to and from a Reviewer."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from workbench.errors import ProtocolError
from workbench.protocol import Criteria, Price, Protocol, Reviewer, Round
from workbench.protocol.reviewer import KEYWORDS, SEMANTIC

Values = Mapping[str, Any]


class Provider(NamedTuple):
    prefix: str
    example: str
    address: str | None = None  # an example, where one is needed


COMPATIBLE, OTHER = "OpenAI-compatible address", "Another LiteLLM provider"
COLUMN = "A column of my data"
PROVIDERS = {
    "OpenAI": Provider("openai/", "gpt-4o-mini"),
    "Anthropic": Provider("anthropic/", "claude-haiku-4-5"),
    "Gemini": Provider("gemini/", "gemini-2.5-flash"),
    "Azure": Provider("azure/", "your deployment's name", "https://your-resource.openai.azure.com"),
    "OpenRouter": Provider("openrouter/", "meta-llama/llama-3.3-70b-instruct"),
    "Ollama": Provider("ollama_chat/", "llama3.1", "http://127.0.0.1:11434"),
    COMPATIBLE: Provider("openai/", "the name that the server uses", "http://127.0.0.1:8000/v1"),
    OTHER: Provider("", "provider/model", "optional"),
}
EMBEDDED = {"Embedded: similar meaning (free)": SEMANTIC, "Embedded: similar wording (free)": KEYWORDS}


def is_llm(values: Values) -> bool:
    return values["provider"] in PROVIDERS


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    control: Literal["text", "lines", "secret", "number", "whole", "choice", "switch", "column"] = "text"
    help: str = ""
    options: tuple[str, ...] = ()
    applies: Callable[[Values], bool] = is_llm
    advanced: bool = False


def _has_address(values: Values) -> bool:
    return is_llm(values) and PROVIDERS[values["provider"]].address is not None


def _is_column(values: Values) -> bool:
    return bool(values["provider"] == COLUMN)


FIELDS = (
    Field("name", "Name", help="How it appears in results and exports.", applies=lambda values: True),
    Field("provider", "Provider", "choice", options=(*PROVIDERS, *EMBEDDED, COLUMN), applies=lambda values: True),
    Field("model", "Model"),
    Field("api_base", "Endpoint address", applies=_has_address),
    Field("key", "API key", "secret", "Kept in memory only. Leave it blank to use the one in the environment."),
    Field("persona", "Persona (optional)", help="For example: a stroke physiotherapist."),
    Field("column", "Column", "column", "Scores from 1 to 5, or include and exclude.", applies=_is_column),
    Field(
        "column_values",
        "What its numbers are",
        "choice",
        "As a verdict 1 means include; as a score it means exclude.",
        ("auto", "scores", "verdicts"),
        _is_column,
        advanced=True,
    ),
    Field(
        "evidence",
        "Ask for a checked quote for each criterion",
        "switch",
        "Off saves tokens, but its exclusions go unchecked.",
        advanced=True,
    ),
    Field("temperature", "Temperature", "number", "0 varies least. Blank leaves it to the provider.", advanced=True),
    Field("max_concurrent_requests", "Requests at once", "whole", advanced=True),
    Field("input_price", "Input price, USD per million tokens", "number", "Blank uses the list price.", advanced=True),
    Field("output_price", "Output price, USD per million tokens", "number", "0 and 0 mean free.", advanced=True),
    Field("requests_per_minute", "Most requests a minute", "number", advanced=True),
    Field("tokens_per_minute", "Most tokens a minute", "number", advanced=True),
    Field("max_tokens", "Longest answer, in tokens", "whole", advanced=True),
    Field("timeout", "Seconds to wait for an answer", "number", advanced=True),
    Field("max_retries", "Times to ask again after an invalid answer", "whole", advanced=True),
    Field("api_key_env", "Environment variable that holds the key", advanced=True),
    Field("model_args", "Other model arguments, as JSON", help='For example: {"seed": 1}', advanced=True),
    Field(
        "model_folder",
        "Folder with the embedding model",
        help="Blank downloads it once (23 MB).",
        applies=lambda values: EMBEDDED.get(values["provider"]) == SEMANTIC,
        advanced=True,
    ),
)
_TRANSLATED = ("model", "model_args")
_DIRECT = [field.key for field in FIELDS if field.key in Reviewer.model_fields and field.key not in _TRANSLATED]
_ARGUMENTS = ("temperature", "max_tokens")


def placeholder(field: Field, values: Values) -> str:
    provider = PROVIDERS.get(values["provider"])
    return {"model": provider.example, "api_base": provider.address or ""}.get(field.key, "") if provider else ""


def options(field: Field, columns: Sequence[str], value: str) -> list[str]:
    return list(field.options or dict.fromkeys([*columns, *filter(None, [value])]))


def number(label: str, value: str | float | None) -> float | None:
    try:
        return None if value in (None, "") else float(value or 0)
    except ValueError:
        raise ProtocolError(f"{label} must be a number such as 2.5, or blank.") from None


def _provider(reviewer: Reviewer) -> str:
    if reviewer.kind == "column":
        return COLUMN
    if reviewer.is_embedded:
        return next(name for name, model in EMBEDDED.items() if model == reviewer.model)
    return next(
        name
        for name, provider in PROVIDERS.items()
        if reviewer.model.startswith(provider.prefix) and (provider.address or not reviewer.api_base)
    )


def values_of(reviewer: Reviewer | None) -> dict[str, Any]:
    """The form's starting values: the reviewer's, or those for a new one."""
    source = reviewer or Reviewer(name="new", model="openai/new")
    provider = _provider(source)
    arguments = dict(source.model_args)
    values = {key: getattr(source, key) for key in _DIRECT} | {key: arguments.pop(key, None) for key in _ARGUMENTS}
    values |= {
        "provider": provider,
        "model": source.model.removeprefix(PROVIDERS[provider].prefix) if provider in PROVIDERS else "",
        "key": "",
        "model_args": json.dumps(arguments) if arguments else "",
        "input_price": source.price.input if source.price else None,
        "output_price": source.price.output if source.price else None,
    }
    return values if reviewer else values | {"name": "", "model": ""}


def reviewer_of(values: Values, original: Reviewer | None) -> Reviewer:
    """Settings of the original that the form has no field for are kept."""
    given = {field.key: values[field.key] for field in FIELDS if field.applies(values)}
    given |= {
        f.key: number(f.label, given[f.key]) for f in FIELDS if f.key in given and f.control in ("number", "whole")
    }
    given = {key: value for key, value in given.items() if value not in (None, "")}
    if "name" not in given:
        raise ProtocolError("Give the reviewer a name.")
    covered = {*_DIRECT, *_TRANSLATED, "kind", "price"}
    settings = {key: value for key, value in (original.settings() if original else {}).items() if key not in covered}
    settings |= {key: given[key] for key in _DIRECT if key in given}
    provider = values["provider"]
    if provider == COLUMN:
        return Reviewer(**settings | {"kind": "column"})
    if provider in EMBEDDED:
        return Reviewer(**settings | {"model": EMBEDDED[provider]})
    if "model" not in given:
        raise ProtocolError(f"Give the model's name, for example: {PROVIDERS[provider].example}.")
    if provider in ("Azure", COMPATIBLE) and "api_base" not in given:
        raise ProtocolError(f"Give the endpoint's address, for example: {PROVIDERS[provider].address}.")
    prefix, model = PROVIDERS[provider].prefix, given["model"].strip()
    # A router's own model names can begin with a provider's, as in openai/gpt-oss-20b.
    settings["model"] = prefix + (model if provider == COMPATIBLE else model.removeprefix(prefix))
    settings["model_args"] = _json_object(given.get("model_args", "{}")) | {
        k: given[k] for k in _ARGUMENTS if k in given
    }
    if ("input_price" in given) != ("output_price" in given):
        raise ProtocolError("Give both the input price and the output price, or neither.")
    if "input_price" in given:
        cached = original.price.cached_input if original and original.price else None
        settings["price"] = Price(input=given["input_price"], output=given["output_price"], cached_input=cached)
    return Reviewer(**settings)


def _json_object(source: str) -> dict[str, Any]:
    try:
        value = json.loads(source)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ProtocolError('The other model arguments must be a JSON object, such as {"seed": 1}.')
    return value


def numbered_lines(texts: Sequence[str]) -> str:
    return "\n".join(f"{number}. {' '.join(text.split())}" for number, text in enumerate(texts, 1))


def criteria_of(include: str, exclude: str, saved: Criteria) -> Criteria:
    """One criterion a line, without the numbers or bullets that it was typed with."""

    def read(typed: str, before: tuple[str, ...]) -> tuple[str, ...]:
        if typed == numbered_lines(before):  # untouched, so its reviews must stay current to the letter
            return before
        return tuple(re.sub(r"^\s*(\d+[.)]|[-*•])(\s+|$)", "", line) for line in typed.splitlines())

    return Criteria(include=read(include, saved.include), exclude=read(exclude, saved.exclude))


def with_reviewer(protocol: Protocol, reviewer: Reviewer, replacing: str | None) -> Protocol:
    """A new reviewer joins the first round. The first one added takes the place of the default panel."""
    if replacing:
        reviewers = [reviewer if entry.name == replacing else entry for entry in protocol.panel]
        rounds = [
            round_.replace(reviewers=[reviewer.name if name == replacing else name for name in round_.reviewers])
            for round_ in protocol.rounds
        ]
    else:
        reviewers = [*protocol.reviewers, reviewer]
        rounds = list(protocol.rounds if protocol.reviewers else ())
        rounds[:1] = [round_.replace(reviewers=[*round_.reviewers, reviewer.name]) for round_ in rounds[:1]]
    return protocol.replace(reviewers=reviewers, rounds=rounds)


def without_reviewer(protocol: Protocol, name: str) -> Protocol:
    rounds: list[Round] = []
    for round_ in protocol.rounds:
        if staying := [other for other in round_.reviewers if other != name]:
            earlier = [kept.name for kept in rounds if kept.stage == round_.stage]
            sees = [seen for seen in round_.sees if seen in earlier]
            rounds.append(round_.replace(reviewers=staying, sees=sees, when=round_.when if earlier else "always"))
    return protocol.replace(reviewers=[entry for entry in protocol.panel if entry.name != name], rounds=rounds)


def tie_breaker(protocol: Protocol) -> str | None:
    rounds = protocol.rounds
    simple = len(rounds) == 2 and rounds[1].when == "disagreement" and len(rounds[1].reviewers) == 1
    return rounds[1].reviewers[0] if simple else None


def offers_tie_breaker(protocol: Protocol) -> bool:
    return len(protocol.panel) > 2 and bool(tie_breaker(protocol) or len(protocol.rounds) < 2)


def with_tie_breaker(protocol: Protocol, name: str | None) -> Protocol:
    if name is None:
        return protocol.replace(rounds=())
    first = Round(name="A", reviewers=tuple(entry.name for entry in protocol.panel if entry.name != name))
    return protocol.replace(rounds=(first, Round(name="B", reviewers=(name,), when="disagreement", sees=("A",))))
