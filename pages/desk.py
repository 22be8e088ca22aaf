"""The desk in the app, at either stage."""

from typing import Any

import streamlit as st

from workbench.components import desk_markup, screen
from workbench.components.desk import Sitting
from workbench.pages import access, session
from workbench.project import Project
from workbench.protocol import Stage

_SCRIPT = (
    desk_markup.SCRIPT
    + """
export default function ({ data, parentElement, setStateValue }) {
  parentElement.send = (event) => setStateValue("event", event);
  if (!parentElement.desk) {
    const root = parentElement.appendChild(document.createElement("div"));
    const keys = {
      addEventListener: (type, handler) => document.addEventListener(type, function heard(event) {
        if (root.isConnected) handler(event);
        else document.removeEventListener(type, heard);
      }),
    };
    parentElement.desk = mountDesk(root, keys, (event) => parentElement.send(event));
  }
  parentElement.desk.show(data);
  // The server sends a page's picture until it hears that it is here.
  if (data.picture) {
    parentElement.desk.hang(data.picture);
    parentElement.held = data.picture.key;
  }
  const held = parentElement.held ?? "";
  if (data.held !== undefined && data.held !== held) setStateValue("held", held);
}
"""
)


def sit(project: Project, stage: Stage) -> Sitting:
    key, name = f"sitting_{stage}", session.name()
    sitting: Sitting | None = st.session_state.get(key)
    if not sitting or (sitting.project.path, sitting.by) != (project.path, name):
        sitting = st.session_state[key] = Sitting(project, name, explain=access.explain, stage=stage)
    if event := st.session_state.pop(f"arrival_{stage}", None):
        sitting.handle(sitting.view() | event)
    return sitting


def open_at(stage: Stage, action: str, value: str) -> None:
    """Have the desk start with a search or a queue, once it knows who is sitting at it."""
    st.session_state[f"arrival_{stage}"] = {"action": action, "value": value}


def show(sitting: Sitting, page: str) -> None:
    _desk(sitting, page, st.components.v2.component("desk", js=_SCRIPT, isolate_styles=False))


@st.fragment(run_every=1)
def _desk(sitting: Sitting, page: str, mount: Any) -> None:
    with screen.explained():
        session.require(page, sitting.project)  # a fragment runs without the page's own check
        key = f"desk_{sitting.stage}"
        heard = st.session_state.get(key, {})
        if event := heard.get("event"):
            sitting.handle(event)
        view = sitting.view()
        if sitting.reader:
            picture, view["held"] = sitting.reader.picture, heard.get("held") or ""
            if picture.url and picture.key != view["held"]:
                view["picture"] = picture._asdict()
        mount(key=key, data=view, on_event_change=lambda: None, on_held_change=lambda: None)
