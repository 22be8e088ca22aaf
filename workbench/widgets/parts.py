"""Small pieces that every widget is laid out with."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as w

from workbench.components import markup


def html(value: str = "") -> Any:
    """A place for our markup, in which JupyterLab does not turn dollar signs into formulas."""
    return w.HTML(value).add_class("tex2jax_ignore").add_class("mathjax_ignore")


def words(text: str, style: str = "") -> Any:
    return html(markup.paragraph(text, style))


def row(*controls: Any) -> Any:
    return w.HBox(controls).add_class("rw-row")


def line(value: str, *controls: Any) -> Any:
    """An entry of a list, with its buttons."""
    label = html(value)
    label.layout.flex = "1 1 0"
    return w.HBox([label, *controls], layout={"align_items": "center", "max_width": "70em"})


def folded(title: str, *children: Any) -> Any:
    return w.Accordion([w.VBox(children)], titles=[title])


def tick_box(label: str, value: bool = False) -> Any:
    return w.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


def compact(kind: Any, label: str, width: str, **options: Any) -> Any:
    """A control that shares its line with others."""
    return kind(description=label, style={"description_width": "initial"}, layout={"width": width}, **options)


def labelled(kind: Any, label: str, **options: Any) -> Any:
    return kind(
        description=label, style={"description_width": "19em"}, layout={"width": "54em", "max_width": "98%"}, **options
    )


def reveal(widget: Any, shown: object) -> None:
    widget.layout.display = None if shown else "none"


def offer(control: Any, choices: Mapping[Any, str] | Sequence[object]) -> None:
    """Change a list's options, and keep what is chosen if it is still among them."""
    options = tuple(zip(choices.values(), choices, strict=True) if isinstance(choices, Mapping) else choices)
    held = control.value
    if tuple(control.options) != options:
        control.options = options
        if isinstance(held, tuple):
            control.value = tuple(key for key in held if key in choices)
        elif held in choices:
            control.value = held
        else:
            control.index = 0 if choices else None
