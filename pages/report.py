"""Report: what a journal asks for, and the results to take away."""

from functools import partial

import streamlit as st

from workbench.analysis.verdicts import VERDICTS
from workbench.components import full_text_results, report_files, screen
from workbench.pages import access, session, viewer
from workbench.project import Project, queries
from workbench.reporting import diagram, images


def render(project: Project) -> None:
    screen.step("report")
    if not queries.counts(project)[0]:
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
        screen.notice(report_files.UNBLINDS, "warning")
        if not st.checkbox("Show the report anyway"):
            return
    _report(project, owner, project.team.blind or _may_read_decisions(project, owner))


def _may_read_decisions(project: Project, owner: bool) -> bool:
    if not queries.withheld_from(project, session.name()):
        return True
    if not owner:
        screen.notice("Some full texts still need your blind decision, so you can open only the diagram for now.")
        return False
    screen.notice(report_files.UNBLINDS_FULL_TEXT, "warning")
    return st.checkbox("Show the report anyway")


def _report(project: Project, owner: bool, whole: bool) -> None:
    st.write(report_files.CONTENTS)
    flow = project.flow()
    with st.container(horizontal=True):
        for file in report_files.for_a_journal(project, flow, whole):
            screen.download(*file, primary=file.name.endswith(".html"))
    st.image(images.svg(diagram.lay_out(flow)), alt="The PRISMA diagram. The report has its counts as a table.")
    if whole:
        _frozen(project, owner)


def _frozen(project: Project, owner: bool) -> None:
    name = project.path.stem
    st.subheader("Frozen reports", anchor=False)
    st.write(report_files.FREEZING)
    if owner and st.button("Freeze today's report"):
        with screen.explained():
            screen.notice(f"Frozen as report {project.freeze_report().id}.", "success")
    for entry in project.frozen_reports()[::-1]:
        with st.container(horizontal=True, vertical_alignment="center"):
            write = partial(project.report, frozen=entry.id)
            screen.download(f"Download report {entry.id}", f"{name}-report-{entry.id}.html", write)
            st.text(entry.label)


def _exports(project: Project, person: str | None) -> None:
    begun = full_text_results.offered(project)
    warning, step = report_files.unsettled(project, person, session.name())
    if warning:
        screen.notice(warning, "warning")
        session.link(step, "Decide them")
    if begun and not person and (note := full_text_results.withheld(project, session.name())):
        st.html(note)
    with st.container(horizontal=True):
        only = st.multiselect("Which verdicts to export", VERDICTS, placeholder="All records", width=420)
        later = st.multiselect("Which full-text verdicts", VERDICTS, placeholder="Any", width=420) if begun else []
    duplicates = not queries.counts(project)[1] or st.checkbox("Keep duplicates in the export, marked as such", True)
    write = partial(
        project.export, only=only, full_text=later, duplicates=duplicates, viewer=person, reader=session.name()
    )
    st.caption(report_files.RIS)
    with st.container(horizontal=True):
        for label, ending in report_files.FORMATS.items():
            screen.download(f"Download {label}", f"{project.path.stem}{ending}", write)
