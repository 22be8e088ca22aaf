"""Using widgets as a person would, without a browser. Only what is on show can be found."""

import html

import ipywidgets as w

from workbench.widgets.files import Downloads


def descendants(widget):
    if getattr(widget.layout, "display", None) != "none":
        yield widget
        children = getattr(widget, "children", ())
        for child in children[widget.selected_index or 0 :][:1] if isinstance(widget, w.Tab) else children:
            yield from descendants(child)


def find(widget, label):
    found = [each for each in descendants(widget) if getattr(each, "description", None) == label]
    assert found, f"{label} is not on show: {text(widget)}"
    return found[0]


def text(widget):
    return html.unescape(" ".join(each.value for each in descendants(widget) if isinstance(each, w.HTML)))


def click(widget, label):
    assert not find(widget, label).disabled
    find(widget, label).click()


def choose(widget, label, value):
    find(widget, label).value = value


def visit(widget, title):
    tabs = next(each for each in descendants(widget) if title in getattr(each, "titles", ()))
    tabs.selected_index = tabs.titles.index(title)


def desk_of(widget):
    return next(each for each in descendants(widget) if hasattr(each, "picture"))


def from_browser(widget, *buffers, **content):
    widget._handle_custom_msg(content, buffers)


def upload(widget, label, files):
    button = find(widget, label)
    for name, content in files.items():
        from_browser(button, content[:10], event="file", name=name)
        from_browser(button, content[10:], event="more", name=name)
    from_browser(button, event="end")


def download(widget, label):
    pieces = []
    for each in descendants(widget):
        if isinstance(each, Downloads):
            each.send = lambda place, buffers: pieces.extend(buffers)
    click(widget, label)
    assert pieces, text(widget)
    return b"".join(pieces)
