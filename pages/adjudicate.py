"""Adjudicate: the desk, where a person decides one record at a time."""

from typing import Any

import streamlit as st

from workbench.components import desk_markup, screen
from workbench.components.desk import Sitting
from workbench.pages import access, session, viewer
from workbench.project import Project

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
}
"""
)


def render(project: Project) -> None:
    name = session.name()
    if not project.counts()[0] or not name:
        screen.heading("Adjudicate", "Read records and decide them. Your decision beats any model's.")
        if project.counts()[0]:
            viewer.ask_name("to sign your decisions")
        else:
            screen.notice("There are no records to decide yet.")
            session.link("data", "Upload records")
        return
    sitting = st.session_state.get("sitting")
    if not sitting or (sitting.project.path, sitting.by) != (project.path, name):
        sitting = st.session_state["sitting"] = Sitting(project, name, explain=access.explain)
    if record_id := st.session_state.pop("open_record", None):
        sitting.handle(sitting.view() | {"action": "search", "value": f"#{record_id}"})
    with st.sidebar:
        if not access.required():
            st.text(f"Deciding as {name}")
        session.link("recall", "Can I stop yet?")
    _desk(sitting, st.components.v2.component("desk", js=_SCRIPT, isolate_styles=False))


@st.fragment(run_every=1)
def _desk(sitting: Sitting, mount: Any) -> None:
    with screen.explained():
        session.require("adjudicate", sitting.project)  # a fragment runs without the page's own check
        if event := st.session_state.get("desk", {}).get("event"):
            sitting.handle(event)
        mount(key="desk", data=sitting.view(), on_event_change=lambda: None)
