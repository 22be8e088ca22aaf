"""Project's methods for the report."""

from workbench.project.base import ProjectFile


class Reports(ProjectFile):
    pass
