"""A form's fields as ipywidgets. They write what they hold into the form's values."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import anywidget
import ipywidgets as w
import traitlets

from workbench.components import forms, markup
from workbench.components.forms import Field, Form, Row
from workbench.components.layout import heading
from workbench.widgets import parts
from workbench.widgets.base import ProjectWidget
from workbench.widgets.parts import html, labelled, reveal

_UNDER_THE_BOX = {"margin": "0 0 0 19.8em", "max_width": "35em"}


class KeyField(anywidget.AnyWidget):
    """A password box that sends its text as a message. A widget's state can be saved into the notebook."""

    _esm = """
    export default { render({ model, el }) {
      el.innerHTML = `<label class="widget-inline-hbox widget-text" style="width: 54em; max-width: 98%; margin: 2px">
        <span class="widget-label" style="width: 19em"></span>
        <input type="password" autocomplete="off"></label>`;
      el.querySelector("span").textContent = model.get("description");
      el.oninput = (event) => model.send({ key: event.target.value });
    } };
    """
    description = traitlets.Unicode("API key").tag(sync=True)

    def __init__(self, keep: Callable[[str], object], **options: Any) -> None:
        super().__init__(**options)
        self.on_msg(lambda widget, content, buffers: keep(content["key"]))


class _Controls:
    """Controls for some fields, each made when it is first shown."""

    def __init__(self, owner: ProjectWidget, values: dict[str, Any], changed: Callable[[], None]) -> None:
        self.owner, self.values, self.changed = owner, values, changed
        self.inputs: dict[str, Any] = {}
        self._made: dict[str, tuple[Any, Any]] = {}

    def arrange(self, box: Any, fields: Sequence[Field], group: str, notes: Callable[[], forms.Values] = dict) -> None:
        shown = []
        for field in forms.shown(fields, self.values, group):
            if field.key not in self._made:
                self.inputs[field.key], hint = self._control(field), html()
                hint.layout = {} if field.rows else _UNDER_THE_BOX
                self._made[field.key] = (w.VBox([self.inputs[field.key], hint]), hint)
            self._update(field, self.inputs[field.key])
            shown.append(field)
        said = notes()
        for field in shown:
            words = "\n".join(filter(None, ["" if field.rows else field.help, said.get(field.key)]))
            self._made[field.key][1].value = markup.paragraph(words, "rw-quiet")
            reveal(self._made[field.key][1], words)
        box.children = [self._made[field.key][0] for field in shown]

    def _set(self, key: str, value: Any) -> None:
        if self.values[key] != value:
            self.values[key] = value
            self.changed()

    def _update(self, field: Field, control: Any) -> None:
        if field.control == "choice":
            choices = field.choices(self.values)
            value = self.values[field.key] if self.values[field.key] in choices else next(iter(choices))
            options = tuple((label, key) for key, label in choices.items())
            if control.options != options:
                control.options = options  # which selects the first
            control.value = self.values[field.key] = value
        elif field.control in ("text", "lines"):
            control.placeholder = field.placeholder(self.values)
        elif isinstance(control, _RowList):
            control.arrange()

    def _control(self, field: Field) -> Any:
        value = self.values[field.key]
        if field.control == "secret":
            return KeyField(partial(self._set, field.key))
        if field.control == "several":
            return _several(field, self.values, partial(self._set, field.key))
        if field.rows:
            return _RowList(self.owner, field, self.values, self.changed)
        if field.control == "choice":
            control = labelled(w.Dropdown, field.label)
        elif field.control == "switch":
            control = labelled(w.Checkbox, field.label, value=value)
        else:  # numbers too, because ipywidgets' number boxes cannot be left blank
            text = "" if value is None else str(value)
            size = {"rows": 10 if len(text) > 400 else 3} if field.control == "lines" else {}
            control = labelled(w.Textarea if size else w.Text, field.label, value=text, placeholder="", **size)
        control.observe(lambda change: self._set(field.key, change["new"]), "value")
        return control


def _several(field: Field, values: forms.Values, store: Callable[[list[str]], None]) -> Any:
    """Tick boxes, which keep the order that they were ticked in."""
    order = html()

    def show() -> None:
        order.value = markup.paragraph(f"Chosen: {', '.join(values[field.key])}", "rw-quiet")
        reveal(order, len(values[field.key]) > 1)

    def tick(option: str, change: Any) -> None:
        store([each for each in values[field.key] if each != option] + ([option] if change["new"] else []))
        show()

    boxes = []
    for option, label in field.choices(values).items():
        boxes.append(parts.tick_box(label, option in values[field.key]))
        boxes[-1].observe(partial(tick, option), "value")
    show()
    title = w.Label(
        field.label,
        layout={"width": "19em", "flex": "none", "justify_content": "flex-end", "margin": "2px 10px 2px 2px"},
    )
    return w.HBox([title, w.VBox([parts.row(*boxes), order])])


class _RowList(w.VBox):  # type: ignore[misc]
    def __init__(self, owner: ProjectWidget, field: Field, values: dict[str, Any], changed: Callable[[], None]) -> None:
        super().__init__()
        assert field.rows
        self._owner, self._kind, self._values, self._changed = owner, field.rows, values, changed
        self._rows: list[Row] = values[field.key]
        self.editors: list[tuple[Row, _Controls, Any]] = []
        self._list, self.starter = w.VBox(), w.Dropdown()
        buttons = [*([self.starter] if self._kind.starters else []), owner.button(f"Add {self._kind.one}", self._add)]
        buttons += [owner.button(self._kind.fetch_label, self._fetch)] if self._kind.fetch else []
        title = html(f"<b>{markup.text(field.label)}</b>" + markup.paragraph(field.help, "rw-quiet"))
        self.children = [title, self._list, w.HBox(buttons)]

    def arrange(self) -> None:
        if self._kind.starters and (steps := tuple(self._kind.starters(self._values))) != self.starter.options:
            self.starter.options = steps
            self.starter.index = 0
        for row in self._rows[len(self.editors) :]:
            remove = self._owner.button("Remove", partial(self._remove, row))
            box = w.VBox([w.VBox(), remove]).add_class("rw-box")
            self.editors.append((row, _Controls(self._owner, row, self._changed), box))
        for _, controls, box in self.editors:
            controls.arrange(box.children[0], self._kind.parts, "")
        self._list.children = [box for _, _, box in self.editors]

    def _add(self) -> None:
        starters = self._kind.starters
        self._rows.append(dict(starters(self._values)[self.starter.value] if starters else self._kind.blank))
        self._changed()

    def _fetch(self) -> None:
        assert self._kind.fetch
        self._rows.extend(self._kind.fetch(self._owner.project, self._rows))
        self._changed()

    def _remove(self, row: Row) -> None:
        self.editors = [editor for editor in self.editors if editor[0] is not row]
        self._rows[:] = [each for each in self._rows if each is not row]
        self._changed()


class Fields(w.VBox):  # type: ignore[misc]
    """A few fields that are always on show."""

    def __init__(self, owner: ProjectWidget, fields: Sequence[Field], values: dict[str, Any]) -> None:
        super().__init__()
        self.values = values
        _Controls(owner, values, lambda: None).arrange(self, fields, "")


class FormView(w.VBox):  # type: ignore[misc]
    def __init__(self, owner: ProjectWidget, form: Form, changed: Callable[[], None]) -> None:
        super().__init__()
        self.form, self._owner, self._changed, self._arranging = form, owner, changed, False
        self._controls = _Controls(owner, form.values, self._arrange)
        self.inputs = self._controls.inputs
        self._boxes = {group: w.VBox() for group in ("", *form.groups)}
        self._tabs = w.Tab()
        self._more = w.Accordion([self._tabs], titles=["More options"])
        self.children = [html(heading(form.title)), self._boxes[""], self._more]
        self._arrange()

    def _arrange(self) -> None:
        if self._arranging:  # a list whose options change reports a new value
            return
        self._arranging = True
        with self._owner.explained():
            for group, box in self._boxes.items():
                self._controls.arrange(box, self.form.fields, group, partial(self.form.notes, self.form.values))
            groups = tuple(group for group in self.form.groups if self._boxes[group].children)
            if groups != self._tabs.titles:
                self._tabs.children = [self._boxes[group] for group in groups]
                self._tabs.titles = groups
            reveal(self._more, groups)
            self._changed()
        self._arranging = False
