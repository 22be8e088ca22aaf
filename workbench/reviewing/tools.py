"""Tools: functions that a model may call, with a schema taken from their signature."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple, get_type_hints, overload

from pydantic import Field, PydanticUserError, ValidationError, create_model

from workbench.errors import ProtocolError
from workbench.records import Record
from workbench.reviewing import schemas, user_code

LONGEST_RESULT = 16_000  # characters


class ToolError(Exception):
    """Its text goes back to the model as it is."""


class Result(NamedTuple):
    text: str
    error: bool = False
    read: bool = False  # it showed the model something of a document


class Tool:
    """A parameter of the type Record is not the model's to choose: it is given the record under review."""

    def __init__(
        self, function: Callable[..., Any], name: str = "", description: str = "", version: Any = None
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.__name__: str = name or function.__name__
        self.description = description or inspect.getdoc(function) or self.__name__.replace("_", " ")
        self.version = version or getattr(function, "version", 1)
        try:
            hints = get_type_hints(function, include_extras=True)
            self._records = [name for name, kind in hints.items() if kind is Record and name != "return"]
            self._names: list[str] = []
            fields: dict[str, Any] = {}
            for each in inspect.signature(function).parameters.values():
                if each.name not in self._records and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
                    kind = Annotated[hints.get(each.name, str), Field(alias=each.name)]  # type: ignore[valid-type]
                    fields[f"key_{len(fields)}"] = (kind, ... if each.default is each.empty else each.default)
                    self._names.append(each.name)
            self._arguments = create_model("arguments", **fields)
            self.parameters = schemas.plain_schema(self._arguments)
        except (NameError, PydanticUserError) as error:
            raise ProtocolError(
                f"The tool {self.__name__} has a parameter that cannot be described in JSON "
                f"({str(error).splitlines()[0][:120]}). Use types such as str, int, list or a pydantic class."
            ) from None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __get__(self, instance: Any, owner: Any = None) -> "Tool":
        """So that a method can be a tool."""
        return (
            self
            if instance is None
            else Tool(self.function.__get__(instance), self.__name__, self.description, self.version)
        )

    @property
    def definition(self) -> dict[str, Any]:
        described = {"name": self.__name__, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": described}

    async def run(self, arguments: str, record: Record) -> Result:
        """Whatever goes wrong goes back to the model."""
        try:
            given = self._arguments.model_validate_json(arguments.strip() or "{}")
        except ValidationError as error:
            return Result(f"Error: the arguments do not fit. {schemas.problems(error)}", error=True)
        values = {name: value for name, (_, value) in zip(self._names, given, strict=True)}
        try:
            value = await user_code.call(self.function, **values, **dict.fromkeys(self._records, record))
            if not isinstance(value, Result):
                value = Result(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))
        except Exception as error:  # noqa: BLE001 - the user's own code
            value = Result(f"Error: {error}" if isinstance(error, ToolError) else f"Error: {error!r}", error=True)
        text = value.text.encode(errors="replace").decode()
        return value._replace(text=text if len(text) <= LONGEST_RESULT else text[:LONGEST_RESULT] + "\n[cut short]")


Toolbox = Mapping[str, Tool]


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(*, name: str = "", description: str = "", version: Any = None) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a plain or async function a tool. Its docstring tells the model what it is for."""
    return Tool(function, **options) if function else functools.partial(Tool, **options)


def as_tool(function: Callable[..., Any]) -> Tool:
    return function if isinstance(function, Tool) else Tool(function)
