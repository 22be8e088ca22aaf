"""The protocol file. One that states no format, as those typed by hand, is of the first."""

import tomllib
from typing import Any

import tomli_w

from workbench.errors import ProtocolError

FORMAT_VERSION = 1


def write(values: dict[str, Any]) -> str:
    return tomli_w.dumps({"format": FORMAT_VERSION} | values)


def read(content: str | bytes, name: str) -> dict[str, Any]:
    try:
        if isinstance(content, bytes):
            content = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        values = tomllib.loads(content)
    except UnicodeDecodeError:
        raise ProtocolError(f"{name} is not UTF-8 text. Save it as UTF-8 from a text editor.") from None
    except tomllib.TOMLDecodeError as error:
        raise ProtocolError(f"{name} is not valid TOML: {error}. Correct that line, or use the forms.") from None
    version = values.pop("format", 1)
    if type(version) is not int or version < 1:
        raise ProtocolError(f'"format" in {name} must be a version number. Write format = 1, or remove the line.')
    if version > FORMAT_VERSION:
        raise ProtocolError(f"{name} was written by a newer Review Workbench (format {version}). Upgrade to open it.")
    if not values:
        raise ProtocolError(f"{name} is empty. It needs a [criteria] table with an include list.")
    return values
