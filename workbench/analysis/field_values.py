"""Reading a value that a person gives for an extracted field, typed or as text."""

import math
import re
from contextlib import suppress
from typing import Any

from workbench.errors import InputError
from workbench.protocol import DataField

_YES_NO = {"yes": True, "true": True, "no": False, "false": False}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")
_LARGEST = 2**53
_WANTED = {
    "text": "some text",
    "int": "a whole number, such as 120",
    "number": "a number, such as 2.5",
    "yes_no": "yes or no",
    "list": "one or more entries, with semicolons between them",
}


def wanted(field: DataField) -> str:
    if field.options:
        many = field.type == "list"
        return f"{'one or more' if many else 'one'} of: {'; '.join(field.options)}"
    return _WANTED[field.type]


def read(name: str, field: DataField, given: Any) -> Any:
    """The value in the field's own type. None stays None, which means not stated."""
    if given is None:
        return None
    with suppress(ValueError, TypeError, KeyError, OverflowError):
        return _typed(field, given.tolist() if hasattr(given, "tolist") else given)
    problem = f'"{str(given)[:60]}" does not fit {name}' if str(given).strip() else f"The value of {name} is blank"
    raise InputError(f"{problem}. Give {wanted(field)}. Or mark it as not stated.")


def _typed(field: DataField, given: Any) -> Any:
    if field.type == "list":
        if isinstance(given, str):
            given = [given] if given in field.options else filter(str.strip, re.split(r"[;\n]", given))
        if isinstance(given, dict) or not (entries := [_text(field, entry) for entry in given]):
            raise ValueError
        return list(dict.fromkeys(entries))
    if field.type == "yes_no":
        return _YES_NO[str(given).strip().lower()]
    if field.type not in ("int", "number"):
        return _text(field, given)
    # "1,200" is a thousand and more only where it cannot be a decimal.
    if field.type == "int" and isinstance(given, str) and _THOUSANDS.fullmatch(given.strip()):
        given = given.replace(",", "")
    number = float(given)
    if isinstance(given, bool) or not math.isfinite(number):
        raise ValueError
    if field.type == "int" and (not number.is_integer() or abs(number) >= _LARGEST):
        raise ValueError
    return int(number) if field.type == "int" else number


def _text(field: DataField, given: Any) -> str:
    if not isinstance(given, str | int) or not (text := str(given).strip()):
        raise ValueError
    text.encode()  # half a character could not be exported
    return {option.casefold(): option for option in field.options}[text.casefold()] if field.options else text
