"""Which model answers, where, and within which limits. A protocol can name these settings and share them."""

import re
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, StrictInt, field_validator

from workbench.protocol.base import Frozen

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


class Role(Frozen):
    model: str = ""
    api: Literal["chat", "decision"] = "chat"
    api_base: str | None = None
    api_key_env: str | None = None
    model_args: dict[str, JsonValue] = {}
    thinking: Literal["none", "minimal", "low", "medium", "high"] | StrictInt | None = None  # an effort, or tokens
    price: Price | None = None
    max_concurrent_requests: int = Field(default=10, ge=1, le=1000)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    max_retries: int = Field(default=2, ge=0, le=10)
    timeout: float = Field(default=120, gt=0)

    @field_validator("thinking")
    @classmethod
    def _enough_tokens(cls, thinking: Any) -> Any:
        if isinstance(thinking, int) and thinking < 1024:
            raise ValueError("give 1024 tokens or more, or an effort: low, medium or high")
        return thinking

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


def _secret_name(arguments: dict[str, Any]) -> str | None:
    for name, value in arguments.items():
        if _SECRET.search(name):
            return name
        if isinstance(value, dict) and (inner := _secret_name(value)):
            return inner
    return None
