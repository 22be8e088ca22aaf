"""Project's methods for judging the reviewers."""

from workbench.project.base import ProjectFile


class Judging(ProjectFile):
    pass
