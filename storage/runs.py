"""Runs. The row of a live run is also the project's lease."""

import json
import os
import socket
import time
from dataclasses import dataclass, field
from typing import Literal

import psutil

from workbench.errors import ProjectBusyError
from workbench.storage.database import Connection, insert, now
from workbench.wording import html_summary, money

# A dead holder on this machine is seen at once; a frozen one, or one on another machine, times out.
_LEASE_SECONDS = 60

State = Literal["running", "done", "incomplete", "stopped", "interrupted"]


@dataclass(slots=True)
class Progress:
    """How far one run has come. The counts are of reviews."""

    id: int
    state: State = "running"
    activity: str = "Starting"
    done: int = 0
    failed: int = 0
    total: int = 0
    rate: float = 0.0  # reviews a second, lately
    cost_usd: float = 0.0  # of the calls whose cost is known
    unpriced_calls: int = 0
    messages: list[str] = field(default_factory=list)

    def _repr_html_(self) -> str:
        rows = [("Reviews done", f"{self.done:,} of {self.total:,}"), ("Failed", f"{self.failed:,}")]
        rows += [("Cost", money(self.cost_usd, self.unpriced_calls)), *(("Note", note) for note in self.messages)]
        return html_summary(f"Run {self.id}: {self.state}", rows)

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def seconds_left(self) -> float | None:
        return max(0, self.total - self.done - self.failed) / self.rate if self.rate and self.running else None


def acquire(connection: Connection, protocol_id: int, budget: float | None) -> Progress:
    refuse_if_running(connection)
    connection.execute("UPDATE runs SET state = 'interrupted' WHERE state = 'running'")
    holder = {"host": socket.gethostname(), "pid": os.getpid(), "process_started": psutil.Process().create_time()}
    times = {"started_at": now(), "heartbeat": time.time()}
    return Progress(
        insert(connection, "runs", protocol_id=protocol_id, budget=budget, state="running", **holder, **times)
    )


def refuse_if_running(connection: Connection) -> None:
    if live := holder(connection):
        raise ProjectBusyError(f"This project is already being run by {live}. Wait for that run, or stop it first.")


def holder(connection: Connection) -> str | None:
    """Who is running the project now, in words."""
    row = connection.execute(
        "SELECT host, pid, process_started, heartbeat, started_at FROM runs WHERE state = 'running'"
    ).fetchone()
    if not row:
        return None
    host, pid, process_started, heartbeat, started_at = row
    alive = time.time() - heartbeat < _LEASE_SECONDS and (host != socket.gethostname() or _alive(pid, process_started))
    return f"process {pid} on {host}, since {started_at}" if alive else None


def _alive(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        # The start time tells our process from a later one that was given the same number.
        return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - started) < 5
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def update(connection: Connection, progress: Progress) -> bool:
    """Publish progress and renew the lease. False when the run should stop."""
    cursor = connection.execute(
        "UPDATE runs SET state = ?, activity = ?, done = ?, failed = ?, total = ?, rate = ?, cost_usd = ?, "
        "unpriced_calls = ?, messages = ?, heartbeat = ?, ended_at = ? WHERE id = ? AND state = 'running'",
        (
            *(progress.state, progress.activity, progress.done, progress.failed, progress.total, progress.rate),
            *(progress.cost_usd, progress.unpriced_calls, json.dumps(progress.messages), time.time()),
            *(None if progress.running else now(), progress.id),
        ),
    )
    stop = connection.execute("SELECT stop_requested FROM runs WHERE id = ?", (progress.id,)).fetchone()[0]
    return bool(cursor.rowcount) and not stop


def request_stop(connection: Connection) -> None:
    connection.execute("UPDATE runs SET stop_requested = 1 WHERE state = 'running'")


def latest(connection: Connection) -> Progress | None:
    row = connection.execute(
        "SELECT id, state, activity, done, failed, total, rate, cost_usd, unpriced_calls, messages "
        "FROM runs ORDER BY id DESC LIMIT 1"
    ).fetchone()
    if not row:
        return None
    progress = Progress(*row)
    progress.messages = json.loads(row[-1])
    if progress.running and not holder(connection):
        progress.state = "interrupted"
    return progress
