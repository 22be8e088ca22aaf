"""Backup: the open project as one file to keep elsewhere."""

import tempfile
from pathlib import Path

import streamlit as st

from workbench import library
from workbench.components import report_files, screen
from workbench.errors import WorkbenchError
from workbench.pages import access, session
from workbench.project import Project
from workbench.storage import drives

HOME_CURE = "To keep the app's projects elsewhere, set WORKBENCH_HOME to a folder on this computer, and start it again."


def render(project: Project) -> None:
    screen.step("backup")
    if warning := drives.warning(project.path):
        screen.notice(f"{warning} {HOME_CURE if drives.risk(library.folder()) else ''}".strip(), "warning")
    st.write(report_files.BACKUP)
    # Not screen.download, which can show neither a spinner nor the reason for a failure.
    if st.button("Make a backup", type="primary"):
        name = report_files.backup_name(project)
        try:
            with st.spinner("Copying and checking the project"), tempfile.TemporaryDirectory() as folder:
                content = project.backup(Path(folder, name)).read_bytes()
        except WorkbenchError as error:
            screen.notice(access.explain(error), "error")
        else:
            screen.notice(f"The backup is checked and ready ({len(content) / 1e6:,.1f} MB). Now save it.", "success")
            st.download_button("Download the backup", content, name, on_click="ignore", icon=":material/download:")
    session.link("home", "To restore a backup or delete a project, go to Home")
