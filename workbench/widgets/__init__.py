"""Jupyter widgets on a project. They share their charts, forms and desk with the app."""

from workbench.widgets.ask import Ask
from workbench.widgets.dashboard import Dashboard
from workbench.widgets.desk import Desk
from workbench.widgets.full_text import FullText
from workbench.widgets.protocol_editor import ProtocolEditor
from workbench.widgets.run_monitor import RunMonitor
from workbench.widgets.tabs import Workbench

__all__ = ["Ask", "Dashboard", "Desk", "FullText", "ProtocolEditor", "RunMonitor", "Workbench"]
