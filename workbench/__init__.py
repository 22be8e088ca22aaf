"""Review Workbench: screen records for a systematic review."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.errors import InputError, ModelError, ProjectBusyError, ProtocolError, StorageError, WorkbenchError

if TYPE_CHECKING:
    from workbench import charts as charts
    from workbench import widgets as widgets
    from workbench.analysis.bounds import recall_bound
    from workbench.analysis.thresholds import suggest_threshold
    from workbench.project import Project
    from workbench.protocol import Criteria, Gates, Price, Protocol, Reviewer, Round, Team
    from workbench.reviewing.quotes import find_quote
    from workbench.storage.imports import Search

# Loaded on first use, so that the import and `workbench --help` are quick.
_HOMES = {
    "Project": "project",
    "Criteria": "protocol",
    "Price": "protocol",
    "Protocol": "protocol",
    "Reviewer": "protocol",
    "Round": "protocol",
    "Gates": "protocol",
    "Team": "protocol",
    "recall_bound": "analysis.bounds",
    "suggest_threshold": "analysis.thresholds",
    "find_quote": "reviewing.quotes",
    "Search": "storage.imports",
}

__all__ = [
    "Criteria",
    "Gates",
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
    "Team",
    "WorkbenchError",
    "find_quote",
    "recall_bound",
    "suggest_threshold",
]


def __getattr__(name: str) -> Any:
    if name in ("charts", "sample_data", "widgets"):
        return import_module(f"workbench.{name}")
    if name in _HOMES:
        return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
