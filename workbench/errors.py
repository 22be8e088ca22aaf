"""Every error that we raise on purpose. Each message names the cause and the cure."""


class WorkbenchError(Exception):
    """The base of all our errors. Its text is written for the person who sees it."""


class InputError(WorkbenchError):
    """A file, a value or an argument cannot be used. Nothing was changed."""


class ProtocolError(InputError):
    """The criteria, reviewers or rounds cannot be used as they are."""


class ConsentError(ProtocolError):
    """A protocol from a file would read local files or send a key somewhere, and the user has not agreed."""

    def __init__(self, requests: list[str]) -> None:
        listing = "".join(f"\n- {request}" for request in requests)
        super().__init__(
            f"This protocol came from a file, and asks to:{listing}\n"
            "If you trust it, agree in the app, add --trust to the command, or pass trust=True in Python."
        )
        self.requests = requests


class StorageError(WorkbenchError):
    """The project file cannot be read or written."""


class DriveWarning(UserWarning):
    """The project is on a network or synced drive, where SQLite's locking is not safe."""


class ProjectBusyError(WorkbenchError):
    """Another run holds the project."""


class ModelError(WorkbenchError):
    """A model could not be loaded or gave no usable answer."""
