"""Review Workbench: screen records for a systematic review."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.errors import InputError, ModelError, ProjectBusyError, ProtocolError, StorageError, WorkbenchError

if TYPE_CHECKING:
    from workbench.project import Project
    from workbench.protocol import Criteria, Price, Protocol, Reviewer, Round
    from workbench.storage.imports import Search

# Loaded on first use, so that the import and `workbench --help` are quick.
_HOMES = {
    "Project": "project",
    "Criteria": "protocol",
    "Price": "protocol",
    "Protocol": "protocol",
    "Reviewer": "protocol",
    "Round": "protocol",
    "Search": "storage.imports",
}

__all__ = [
    "Criteria",
    "InputError",
    "ModelError",
    "Price",
    "Project",
    "ProjectBusyError",
    "Protocol",
    "ProtocolError",
    "Reviewer",
    "Round",
    "Search",
    "StorageError",
    "WorkbenchError",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
