"""Every error that we raise on purpose. Each message names the cause and the cure."""


class WorkbenchError(Exception):
    """The base of all our errors. Its text is written for the person who sees it."""


class InputError(WorkbenchError):
    """A file, a value or an argument cannot be used. Nothing was changed."""


class ProtocolError(InputError):
    """The criteria, reviewers or rounds cannot be used as they are."""


class StorageError(WorkbenchError):
    """The project file cannot be read or written."""


class ProjectBusyError(WorkbenchError):
    """Another run holds the project."""


class ModelError(WorkbenchError):
    """A model could not be loaded or gave no usable answer."""
