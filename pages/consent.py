"""The step in which a person agrees to what the project's protocol asks for."""

import streamlit as st

from workbench.components import consent, screen
from workbench.project import Project


def pending(project: Project) -> bool:
    """Ask for the consent that is missing, and say whether any is."""
    protocol = project.protocol
    asked = project.permissions(protocol)
    if asked:
        st.html(consent.requests(asked))
        # Keyed by the list, so that a click counts only for what was on screen.
        if st.button(consent.AGREE, key=f"agree_{hash(tuple(asked))}"):
            with screen.explained():
                project.set_protocol(protocol, trust=True)
                st.rerun()
    return bool(asked)
