"""Report: what a journal asks for, and the results to take away."""

from collections import Counter
from functools import partial

import streamlit as st

from workbench.analysis import full_text
from workbench.analysis.verdicts import VERDICTS
from workbench.components import full_text_results, screen
from workbench.pages import access, session, viewer
from workbench.project import Project
from workbench.reporting import diagram, images
from workbench.wording import plural

_FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "RIS": ".ris", "JSON Lines": ".jsonl"}


def render(project: Project) -> None:
    screen.heading("Report", "Download the records with their verdicts, and the report for a journal.")
    if not project.counts()[0]:
        screen.notice("There is nothing to export yet.")
        session.link("data", "Upload records")
        return
    _exports(project, viewer.blind_viewer(project))
    st.subheader("For a journal", anchor=False)
    owner = access.role(project.path) == "owner"
    if project.team.blind:
        if not owner:
            screen.notice("Blind mode is on, so only the project's owners can open the report.")
            return
        screen.notice(
            "Blind mode is on, but the report and the decision log cover everyone's decisions and the models' "
            "verdicts. If you are still screening, opening them unblinds you.",
            "warning",
        )
        if not st.checkbox("Show the report anyway"):
            return
    _report(project, owner, project.team.blind or _may_read_decisions(project, owner))


def _may_read_decisions(project: Project, owner: bool) -> bool:
    if not project.withheld_from(session.name()):
        return True
    if not owner:
        screen.notice("Some full texts still need your blind decision, so you can open only the diagram for now.")
        return False
    screen.notice(
        "Some full texts still need a blind decision. The report, the decision log and the list of excluded reports "
        "show what others decided, so if you are one of the readers, opening them unblinds you.",
        "warning",
    )
    return st.checkbox("Show the report anyway")


def _report(project: Project, owner: bool, whole: bool) -> None:
    st.write("The report has the PRISMA flow diagram, a methods text to paste, agreement, the audit, cost and prompts.")
    name, flow = project.path.stem, project.flow()
    with st.container(horizontal=True):
        if whole:
            screen.download("Download the report", f"{name}-report.html", project.report, primary=True)
        screen.download("Diagram as SVG", f"{name}-flow.svg", project.report)
        screen.download("Diagram as PNG", f"{name}-flow.png", project.report)
        if whole:
            screen.download("Decision log", f"{name}-decisions.csv", project.report)
        if whole and flow.total.full_text["exclude"]:
            for ending in ("csv", "ris"):
                label = f"Excluded reports as {ending.upper()}"
                screen.download(label, f"{name}-excluded.{ending}", project.export_excluded)
    st.image(images.svg(diagram.lay_out(flow)))
    if whole:
        _frozen(project, owner)


def _frozen(project: Project, owner: bool) -> None:
    name = project.path.stem
    st.subheader("Frozen reports", anchor=False)
    st.write("Freeze the report that you submit. It stays in the project, and can never be changed or deleted.")
    if owner and st.button("Freeze today's report"):
        with screen.explained():
            screen.notice(f"Frozen as report {project.freeze_report().id}.", "success")
    for entry in project.frozen_reports()[::-1]:
        with st.container(horizontal=True, vertical_alignment="center"):
            write = partial(project.report, frozen=entry.id)
            screen.download(f"Download report {entry.id}", f"{name}-report-{entry.id}.html", write)
            st.text(entry.label)


def _exports(project: Project, person: str | None) -> None:
    reports, begun = project.full_text_board(person, session.name()), full_text_results.offered(project)
    last = reports if reports.panel.takes_all else project.board(person)
    counts = Counter(map(full_text.fate, last.states.values()))
    if unsettled := counts["unsure"] + counts["pending"]:
        screen.notice(f"Still unsure or pending: {plural(unsettled, 'record')}. They are exported as such.", "warning")
        session.link("full_text" if last is reports else "adjudicate", "Decide them")
    if begun and not person and (note := full_text_results.withheld(project, session.name())):
        st.html(note)
    with st.container(horizontal=True):
        only = st.multiselect("Which verdicts to export", VERDICTS, placeholder="All records", width=420)
        later = st.multiselect("Which full-text verdicts", VERDICTS, placeholder="Any", width=420) if begun else []
    duplicates = not project.counts()[1] or st.checkbox("Keep duplicates in the export, marked as such", True)
    write = partial(
        project.export, only=only, full_text=later, duplicates=duplicates, viewer=person, reader=session.name()
    )
    st.caption("RIS is for Zotero, EndNote, Rayyan, Covidence and ASReview. Verdicts are in its notes and keywords.")
    with st.container(horizontal=True):
        for label, ending in _FORMATS.items():
            screen.download(f"Download {label}", f"{project.path.stem}{ending}", write)
