"""API keys that people type. They live in this process's memory and nowhere else."""

from pathlib import Path

from workbench.protocol import Protocol, Reviewer

# Each key is tied to its endpoint, so that editing a reviewer cannot send it to another.
_KEYS: dict[tuple[Path, str, str | None], str] = {}


def _slot(project: Path, reviewer: Reviewer) -> tuple[Path, str, str | None]:
    return project, reviewer.model.partition("/")[0], reviewer.api_base


def remember(project: Path, reviewer: Reviewer, key: str) -> None:
    if key.strip():
        _KEYS[_slot(project, reviewer)] = key.strip()


def recall(project: Path, reviewer: Reviewer) -> str:
    return _KEYS.get(_slot(project, reviewer), "")


def for_protocol(project: Path, protocol: Protocol) -> dict[str, str]:
    return {name: recall(project, reviewer) for name, reviewer in protocol.callers().items()}
