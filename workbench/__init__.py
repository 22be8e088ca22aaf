"""Review Workbench: screen records for a systematic review."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.errors import (
    ConsentError,
    InputError,
    ModelError,
    ProjectBusyError,
    ProtocolError,
    StorageError,
    WorkbenchError,
)

if TYPE_CHECKING:
    from workbench import charts as charts
    from workbench import widgets as widgets
    from workbench.analysis.bounds import recall_bound
    from workbench.analysis.thresholds import suggest_threshold
    from workbench.project import Project
    from workbench.protocol import (
        Agent,
        Criteria,
        DataField,
        Example,
        Gates,
        PassageSearch,
        Price,
        Protocol,
        Question,
        Reviewer,
        Role,
        Round,
        Score,
        Survey,
        Team,
        Voting,
    )
    from workbench.records import Record
    from workbench.reviewing import events as events
    from workbench.reviewing.quotes import find_quote
    from workbench.reviewing.tools import tool
    from workbench.standalone import areview, review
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
    "DataField": "protocol",
    "Example": "protocol",
    "Question": "protocol",
    "Role": "protocol",
    "Score": "protocol",
    "Survey": "protocol",
    "Voting": "protocol",
    "Agent": "protocol",
    "PassageSearch": "protocol",
    "Record": "records",
    "tool": "reviewing.tools",
    "review": "standalone",
    "areview": "standalone",
    "recall_bound": "analysis.bounds",
    "suggest_threshold": "analysis.thresholds",
    "find_quote": "reviewing.quotes",
    "Search": "storage.imports",
}

__all__ = [
    "Agent",
    "ConsentError",
    "Criteria",
    "DataField",
    "Example",
    "Gates",
    "InputError",
    "ModelError",
    "PassageSearch",
    "Price",
    "Project",
    "ProjectBusyError",
    "Protocol",
    "ProtocolError",
    "Question",
    "Record",
    "Reviewer",
    "Role",
    "Round",
    "Score",
    "Search",
    "StorageError",
    "Survey",
    "Team",
    "Voting",
    "WorkbenchError",
    "areview",
    "find_quote",
    "recall_bound",
    "review",
    "suggest_threshold",
    "tool",
]


def __getattr__(name: str) -> Any:
    if name in ("charts", "sample_data", "widgets"):
        return import_module(f"workbench.{name}")
    if name == "events":
        return import_module("workbench.reviewing.events")
    if name in _HOMES:
        return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
