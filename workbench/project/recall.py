"""Project's methods for stopping and audits."""

from workbench.project.base import ProjectFile


class Recall(ProjectFile):
    pass
