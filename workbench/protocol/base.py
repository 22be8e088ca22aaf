"""The base of the protocol's models: frozen, strict about names, and plain about mistakes."""

import difflib
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from workbench.errors import ProtocolError
from workbench.wording import html_summary


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)
    noun: ClassVar[str] = ""  # how messages name it, if not by its class

    def __init__(self, /, **values: Any) -> None:
        name = values.get("name")
        subject = (self.noun or type(self).__name__) + (f' "{name}"' if isinstance(name, str) and name else "")
        try:
            super().__init__(**values)
        except ProtocolError as error:  # from one of its parts
            raise ProtocolError(f"{subject}: {error}" if name else str(error)) from None
        except ValidationError as error:
            problems = " ".join(self._explain(detail) for detail in error.errors()[:4])
            raise ProtocolError(f"{subject}: {problems}") from None

    @classmethod
    def _explain(cls, detail: ErrorDetails) -> str:
        where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in detail["loc"])
        if detail["type"] == "extra_forbidden":
            if where == "api_key":
                return "a protocol never holds a key. Put it in an environment variable and name that in api_key_env."
            close = difflib.get_close_matches(where, cls.model_fields, n=1)
            cure = f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(cls.model_fields)}."
            return f'"{where}" is not a setting. {cure}'
        if detail["type"] == "missing":
            return f'"{where}" is missing. Add it.'
        if detail["type"] == "tuple_type":
            return f'"{where}" must be a list, such as ["first", "second"].'
        message = detail["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
        return f'"{where}": {message}.' if where else f"{message}."

    def _repr_html_(self) -> str:
        return html_summary(type(self).__name__, self.settings().items())

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        return type(self)(**{name: getattr(self, name) for name in self.model_fields_set} | changes)

    def settings(self) -> dict[str, Any]:
        """Only what differs from the defaults, so that a setting added later changes no stored hash."""
        return self.model_dump(mode="json", exclude_defaults=True)
