"""Report: take the results away."""

from functools import partial

import streamlit as st

from workbench.analysis.verdicts import VERDICTS, tally
from workbench.components import screen
from workbench.pages import session, viewer
from workbench.project import Project
from workbench.wording import plural

_FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "RIS": ".ris", "JSON Lines": ".jsonl"}


def render(project: Project) -> None:
    screen.heading("Report", "Download every record with its verdict, who decided, and what each reviewer said.")
    if not project.counts()[0]:
        screen.notice("There is nothing to export yet.")
        session.link("data", "Upload records")
        return
    person = viewer.blind_viewer(project)
    counts = tally(project.board(person).states.values()).verdicts
    if unsettled := counts["unsure"] + counts["pending"]:
        screen.notice(f"Still unsure or pending: {plural(unsettled, 'record')}. They are exported as such.", "warning")
        session.link("adjudicate", "Decide them")
    only = st.multiselect("Which verdicts to export", VERDICTS, placeholder="All records", width=420)
    duplicates = not project.counts()[1] or st.checkbox("Keep duplicates in the export, marked as such", True)
    st.caption("RIS is for Zotero, EndNote, Rayyan, Covidence and ASReview. Verdicts are in its notes and keywords.")
    with st.container(horizontal=True):
        for label, ending in _FORMATS.items():
            write = partial(project.export, only=only, duplicates=duplicates, viewer=person)
            screen.download(f"Download {label}", f"{project.path.stem}{ending}", write, primary=ending == ".csv")
