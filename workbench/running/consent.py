"""What this user has let protocols from files do. It is kept outside every project, so it cannot arrive with one."""

import json
from contextlib import suppress
from pathlib import Path

from workbench.errors import ConsentError
from workbench.protocol import Protocol
from workbench.storage import home

_UNSAVED: dict[Path, set[str]] = {}  # where the home folder cannot be written, consent lasts for this process


def _file() -> Path:
    return home.folder() / "agreed.json"


def _agreed() -> set[str]:
    found = set(_UNSAVED.get(_file(), ()))
    with suppress(OSError, ValueError, TypeError):
        found.update(json.loads(_file().read_text(encoding="utf-8")))
    return found


def pending(protocol: Protocol) -> list[str]:
    asked = protocol.permissions(foreign_only=True)
    agreed = _agreed() if asked else set()
    return [request for request in asked if request not in agreed]


def require(protocol: Protocol) -> None:
    if asked := pending(protocol):
        raise ConsentError(asked)


def give(protocol: Protocol) -> None:
    asked = set(protocol.permissions())
    if asked and not asked <= (agreed := _agreed()):
        try:
            _file().parent.mkdir(parents=True, exist_ok=True)
            _file().write_text(json.dumps(sorted(agreed | asked), indent=1), encoding="utf-8")
        except OSError:
            _UNSAVED[_file()] = agreed | asked
