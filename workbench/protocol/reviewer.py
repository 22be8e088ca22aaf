"""One reviewer: who answers, through which model, and within which limits."""

import re
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from workbench.protocol.base import Frozen

SEMANTIC = "local/semantic"
KEYWORDS = "local/keywords"

_SECRET = re.compile(r"(^|[_-])(api[_-]?key|key|secret|password|credentials?|token|authorization|headers)$", re.I)
_RESERVED = re.compile(
    r"mock_.*|.*fallback.*|.*callbacks?|.*_(url|base|endpoint|host)|aws_(?!region_name).*|model|model_list|messages|"
    r"response_format|tools|tool_choice|stream|n|client|custom_llm_provider|max_retries|num_retries|ssl_verify"
)


class Price(Frozen):
    """US dollars per million tokens. Zero for both declares a model free."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)

    def cost(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float:
        discount = 0.0 if self.cached_input is None else self.input - self.cached_input
        return (input_tokens * self.input - cached_tokens * discount + output_tokens * self.output) / 1e6


class Reviewer(Frozen):
    """An LLM, an embedded ranker, or a column of scores that came with the data."""

    name: str
    kind: Literal["screening", "column"] = "screening"
    model: str = ""
    api_base: str | None = None
    api_key_env: str | None = None
    persona: str = ""
    evidence: bool = True  # ask for a status and a quote for each criterion
    model_args: dict[str, JsonValue] = {}
    price: Price | None = None
    max_concurrent_requests: int = Field(default=10, ge=1, le=1000)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    max_retries: int = Field(default=2, ge=0, le=10)
    timeout: float = Field(default=120, gt=0)
    model_folder: str | None = None
    column: str = ""
    column_values: Literal["auto", "scores", "verdicts"] = "auto"

    @property
    def is_embedded(self) -> bool:
        return self.model in (SEMANTIC, KEYWORDS)

    @property
    def is_llm(self) -> bool:
        return self.kind != "column" and not self.is_embedded

    @field_validator("name")
    @classmethod
    def _short_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .+-]{0,59}", name.strip()):
            raise ValueError("use 1 to 60 letters, digits, spaces, dots, hyphens or underscores")
        return name.strip()

    @field_validator("api_base")
    @classmethod
    def _plain_address(cls, address: str | None) -> str | None:
        if not address or not address.strip():
            return None
        parts = urlsplit(address.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give a full address, such as http://127.0.0.1:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("an address must hold no password, key or ?query. Name the key's variable in api_key_env")
        return address.strip().rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        # Keys are long and of mixed case: one pasted here by mistake must not be stored.
        if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}|[a-z_]{1,40}", name):
            raise ValueError("give the name of an environment variable, such as MY_API_KEY, and not the key itself")
        return name or None

    @field_validator("model_args")
    @classmethod
    def _safe_arguments(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        if secret := _secret_name(arguments):
            raise ValueError(f"{secret} could hold a key, which is never stored. Use api_key_env")
        for name, value in arguments.items():
            if _RESERVED.fullmatch(name):
                raise ValueError(f"{name} is not a model argument that can be set here. Remove it")
            if name in ("max_tokens", "max_completion_tokens", "timeout") and not (
                isinstance(value, int | float) and value > 0
            ):
                raise ValueError(f"{name} must be a number above 0")
        # 0 from a file and 0.0 from a form are one setting, and must not buy the reviews twice.
        return {
            name: int(value) if isinstance(value, float) and value.is_integer() else value
            for name, value in arguments.items()
            if value is not None
        }

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "column":
            if not self.column:
                raise ValueError('"column" is missing. Name the column that holds the scores or verdicts')
            if self.model:
                raise ValueError('a column reviewer calls no model. Remove "model"')
        elif self.column:
            raise ValueError('"column" needs kind = "column"')
        elif not self.model.strip():
            raise ValueError(f'"model" is missing. Give a name such as openai/gpt-4o-mini, or {SEMANTIC}')
        elif self.model.startswith("local/") and not self.is_embedded:
            raise ValueError(f'there is no embedded model "{self.model}". Use {SEMANTIC} or {KEYWORDS}')
        return self


def _secret_name(arguments: dict[str, Any]) -> str | None:
    for name, value in arguments.items():
        if _SECRET.search(name):
            return name
        if isinstance(value, dict) and (inner := _secret_name(value)):
            return inner
    return None


EMBEDDED_PANEL = (Reviewer(name="semantic", model=SEMANTIC), Reviewer(name="keywords", model=KEYWORDS))
