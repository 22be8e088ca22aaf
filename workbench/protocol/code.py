"""Python functions and classes in a protocol. Only their name and version are stored, and never run from a file."""

from collections.abc import Callable
from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import CoreSchema, core_schema

from workbench.records import digest


class Code(str):
    """ "name@version", with the object itself for as long as this process has it."""

    target: Callable[..., Any] | None = None

    @classmethod
    def of(cls, value: Any) -> Self:
        if isinstance(value, cls):
            return value
        if isinstance(value, str):
            return cls(value if "@" in value else f"{value}@1")
        if not callable(value):
            raise ValueError("give a Python function or class, or its name")
        code = cls(f"{getattr(value, '__name__', type(value).__name__)}@{_version(value)}")
        code.target = value
        return code

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            cls.of, serialization=core_schema.plain_serializer_function_ser_schema(str)
        )


def _version(value: Any) -> str:
    if isinstance(value, type) and issubclass(value, BaseModel):
        return digest(value.model_json_schema())[:8]
    if getattr(value, "__name__", "") == "<lambda>":  # it has no name to tell it from another
        body = value.__code__
        constants = [each for each in body.co_consts if isinstance(each, str | int | float)]
        return digest([body.co_code.hex(), body.co_names, constants])[:8]
    return str(getattr(value, "version", 1))
