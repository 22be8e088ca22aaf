"""What programs may rely on. `python tests/test_public_api.py` adds new names to the list, and never takes one off."""

import dataclasses
import inspect
from pathlib import Path

import pydantic
import pytest
import typer

import workbench
from workbench import app
from workbench.cli import cli
from workbench.documents.matching import Match
from workbench.documents.search import Passage
from workbench.running.chat import Chat, Exchange
from workbench.running.run import Run
from workbench.standalone import Result
from workbench.storage.documents import Document
from workbench.storage.runs import Progress

PINNED = Path(__file__).with_name("public_api.txt")
RETURNED = (Run, Progress, Chat, Exchange, Result, Document, Match, Passage)
# The protocol's models are public for their settings. Their other methods serve the engine.
OF_MODELS = {"replace", "from_toml", "parse_toml", "to_toml", "with_preset", "reviewer", "panel"}


def arguments(function):
    """As a signature without types: `?` marks what may be left out, and `*` where names become necessary."""
    found = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(name.startswith("*") for name in found):
            found.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        found += [stars + each.name + "?" * (each.default is not each.empty)] * (each.name != "self")
    return found


def members(name, kind):
    for owner in kind.__mro__:
        if owner.__module__.startswith("workbench."):
            fields = [field.name for field in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
            for key in (key for key in (*vars(owner), *fields) if not key.startswith("_")):
                if key in OF_MODELS or not issubclass(kind, pydantic.BaseModel):
                    value = getattr(kind, key, None)
                    yield f"{name}.{key}", arguments(value) if inspect.isroutine(value) else []


def described(name, value):
    if inspect.isclass(value) and issubclass(value, pydantic.BaseModel):
        yield name, ["*", *(key + "?" * (not field.is_required()) for key, field in value.model_fields.items())]
    else:
        yield name, [] if inspect.isclass(value) and issubclass(value, Exception) else arguments(value)
    if inspect.isclass(value) and not name.startswith("widgets."):
        yield from members(name, value)


def current():
    found = {}
    for module in (workbench, workbench.charts, workbench.events, workbench.widgets):
        prefix = "" if module is workbench else f"{module.__name__.rpartition('.')[2]}."
        for name in module.__all__:
            found.update(described(prefix + name, getattr(module, name)))
    for kind in RETURNED:
        found.update(members(kind.__name__, kind))
    for name, command in typer.main.get_command(cli).commands.items():
        named = [(flag, each) for each in command.params for flag in (*each.opts, *each.secondary_opts)]
        marked = [flag + "?" * (not each.required) for flag, each in named]
        flags = [flag for flag in marked if flag.startswith("-")]
        found[f"workbench {name}"] = [each for each in marked if each not in flags] + ["*", *flags]
    return found | {f"/{page}": [] for page in app._STEPS}


def pinned():
    lines = (line.partition(": ") for line in PINNED.read_text().splitlines())
    return {name: rest.split() for name, _, rest in lines}


def still_works(before, now):
    """Whether every call that `before` allowed is allowed by `now`."""

    def positional(given):
        end = next((place for place, name in enumerate(given) if name.startswith("*")), len(given))
        return [name.rstrip("?") for name in given[:end]]

    kept = all(name in now or f"{name}?" in now for name in before if name != "*")
    nothing_new_needed = all(name in before or name.endswith("?") or name.startswith("*") for name in now)
    return kept and nothing_new_needed and positional(now)[: len(positional(before))] == positional(before)


def broken():
    now = current()
    return [name for name, before in pinned().items() if name not in now or not still_works(before, now[name])]


def test_nothing_public_is_removed_or_changed():
    assert broken() == []


def test_everything_public_is_pinned():
    assert current() == pinned(), "run: python tests/test_public_api.py"


@pytest.mark.parametrize(
    ("now", "works"),
    [
        ("a b? c? * d? e?", True),
        ("a? b? d?", True),
        ("a b * d?", False),
        ("a c? b? * d?", False),
        ("a * b? d?", False),
        ("a b? * d? e", False),
        ("a b?", False),
    ],
)
def test_what_counts_as_a_break(now, works):
    assert still_works(["a", "b?", "*", "d?"], now.split()) == works


if __name__ == "__main__":
    if lost := broken():
        raise SystemExit(f"These would break programs: {', '.join(lost)}")
    lines = (f"{name}: {' '.join(given)}" if given else name for name, given in sorted(current().items()))
    PINNED.write_text("\n".join(lines) + "\n")
