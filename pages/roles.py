"""What reviewers share, on the Criteria page: named model roles and a prompt folder."""

from functools import partial

import streamlit as st

from workbench.components import protocol_edits, role_forms
from workbench.pages import editor
from workbench.project import Project
from workbench.protocol import Protocol


def render(project: Project, protocol: Protocol) -> None:
    with st.expander(role_forms.TITLE):
        st.write(role_forms.PURPOSE)
        for name, role in protocol.roles.items():
            form = partial(role_forms.role_form, protocol, name)
            without = partial(protocol_edits.without_role, protocol, name)
            editor.entry(project, f"role_{name}", name, role_forms.describe(role), form, without)
        if st.button("Add a role", icon=":material/add:"):
            editor.start(project, role_forms.role_form(protocol, None))
        folder = partial(role_forms.folder_form, protocol)
        editor.entry(project, "folder", "Prompt folder", protocol.prompt_folder or "None", folder, None)
