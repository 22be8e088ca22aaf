"""The Python objects that a project's reviewers name. Like keys, they live in this process's memory only."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from workbench.errors import InputError, ProtocolError
from workbench.protocol import Reviewer
from workbench.protocol.code import Code
from workbench.protocol.reviewer import HOOKS

# By reviewer too, because two closures of one function have the same name. "" stands for any reviewer.
_OBJECTS: dict[tuple[Path, str, str], Callable[..., Any]] = {}


def remember(project: Path, reviewers: Iterable[Reviewer], loose: Iterable[Callable[..., Any]] = ()) -> None:
    for target in loose:
        if not callable(target):
            raise InputError("code takes the Python functions and classes that the reviewers name, not their names.")
        _OBJECTS[project, "", Code.of(target)] = target
    for reviewer in reviewers:
        _OBJECTS.update({(project, reviewer.name, code): code.target for _, code in reviewer.code if code.target})


def recall(project: Path, reviewer: Reviewer) -> dict[str, Callable[..., Any]]:
    found = {
        code: code.target or _OBJECTS.get((project, reviewer.name, code)) or _OBJECTS.get((project, "", code))
        for _, code in reviewer.code
    }
    return {code: target for code, target in found.items() if target}


def check(project: Path, reviewer: Reviewer, answers: bool = True) -> list[str]:
    """Refuses when code that shapes the answer is missing. A missing hook only gives a warning."""
    have, warnings = recall(project, reviewer), []
    for setting, code in reviewer.code:
        if code in have or (setting == "answer_model" and not answers):
            continue
        lack = f'Reviewer "{reviewer.name}" names the Python object {code} as its {setting}, which this program lacks.'
        if setting not in HOOKS:
            raise ProtocolError(f"{lack} Run it from Python, with project.run(code=[{code.partition('@')[0]}]).")
        warnings.append(f"{lack} The run goes on without that hook.")
    return warnings
