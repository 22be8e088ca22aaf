"""What the reviewer loop tells a watcher as it goes."""

from dataclasses import dataclass

__all__ = ["Error", "Step", "Text", "ToolCall", "ToolResult", "Usage"]


@dataclass(frozen=True)
class Step:
    """A request is about to be made. `part` is "agent", or a part of an evidence review such as "verify"."""

    number: int
    part: str


@dataclass(frozen=True)
class Text:
    """The next piece of the answer."""

    text: str


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # JSON, as the model wrote it


@dataclass(frozen=True)
class ToolResult:
    name: str
    result: str
    error: bool


@dataclass(frozen=True)
class Usage:
    """Of one request. None is unknown."""

    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


@dataclass(frozen=True)
class Error:
    message: str


Event = Step | Text | ToolCall | ToolResult | Usage | Error
