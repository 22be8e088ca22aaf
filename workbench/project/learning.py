"""Project's methods for the queue that learns."""

from workbench.project.base import ProjectFile


class Learning(ProjectFile):
    pass
