import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
from scripted import agreeable
from support import COMMAND, command, llm, protocol, studies, until

from workbench import ProjectBusyError, StorageError
from workbench.storage import calls, database

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses POSIX signals")

# Imports once and forks a run for each line of input, since each fresh start would take seconds.
FORKER = """
import os, sys, workbench.project, workbench.models.chat
for line in sys.stdin:
    if (pid := os.fork()) == 0:
        print(os.getpid(), flush=True)
        workbench.Project(sys.argv[1]).run(show_progress=False)
        os._exit(0)
"""


def query(project, sql):
    with closing(sqlite3.connect(project.path)) as connection:
        return connection.execute(sql).fetchall()


def test_kill_9_at_twenty_seeded_moments(empty, server):
    limit, draw = 5, random.Random(7)
    empty.import_records(studies(300), keep_duplicates=True)
    empty.set_protocol(
        protocol(llm(server, max_concurrent_requests=limit), llm(server, "bob", max_concurrent_requests=limit))
    )
    server.delay = 0.03
    with subprocess.Popen([sys.executable, "-c", FORKER, empty.path], stdin=-1, stdout=-1, text=True) as forker:
        for _ in range(20):
            goal = len(server.calls) + draw.randint(1, 12)
            print(file=forker.stdin, flush=True)
            pid = int(forker.stdout.readline())
            until(lambda goal=goal: len(server.calls) >= goal)
            time.sleep(draw.uniform(0, 0.03))
            os.kill(pid, signal.SIGKILL)
            until(lambda: not empty.progress().running)
            assert empty.progress().state == "interrupted"
            assert query(empty, "PRAGMA integrity_check") == [("ok",)]
    assert empty.run().state == "done"
    assert query(empty, "SELECT count(*), count(DISTINCT record_id || '/' || version_id) FROM reviews") == [(600, 600)]
    in_flight = Counter(dict(query(empty, "SELECT run_id, count(*) FROM calls WHERE outcome = 'sent' GROUP BY 1")))
    assert max(in_flight.values()) <= limit
    assert len(server.calls) - 600 <= in_flight.total()
    answered = {(call.model, call.title): call.usage for call in server.calls if call.usage}
    status = empty.status()
    assert status["input_tokens"] == sum(usage["prompt_tokens"] for usage in answered.values())
    assert status["output_tokens"] == sum(usage["completion_tokens"] for usage in answered.values())


def test_ctrl_c_saves_the_calls_in_flight_and_a_second_run_is_refused(empty, server):
    empty.import_records(studies(200), keep_duplicates=True)
    empty.set_protocol(protocol(llm(server, max_concurrent_requests=2)))
    server.delay = 0.3
    reset = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([*COMMAND, "run", empty.path], stdout=-1, stderr=-1, text=True, preexec_fn=reset) as process:
        until(lambda: len(server.calls) > 2)
        assert f"process {process.pid}" in command("run", empty.path, status=2).stderr
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 3 and "resume" in errors and "Traceback" not in errors
    assert empty.status()["reviews"]["done"] == len(server.calls)


def test_stop_from_elsewhere_then_resume(empty, server):
    empty.import_records(studies(60), keep_duplicates=True)
    server.delay = 0.2
    run = empty.start(protocol(llm(server, max_concurrent_requests=2)))
    with pytest.raises(ProjectBusyError):
        empty.start()
    until(lambda: server.calls)
    empty.stop()
    assert run.wait().state == "stopped"
    server.delay = 0
    assert empty.run().state == "done"
    assert len(server.calls) == 60


def test_a_reply_saved_but_not_yet_read_is_not_bought_again(project, server):
    project.set_protocol(protocol(llm(server)))
    assert project.try_reviewer("alice", 1).answer["evaluation"] == 5
    assert project.run().done == len(server.calls) == 6


def test_a_locked_file_stops_the_run_with_a_sound_project(project, server, monkeypatch):
    monkeypatch.setattr(database, "LOCK_PATIENCE", 0.5)
    other = sqlite3.connect(project.path, check_same_thread=False)

    def lock_on_third(call):
        if call.number == 3 and call.attempt == 1:
            other.execute("BEGIN IMMEDIATE")
        return agreeable(call)

    server.script = lock_on_third
    with pytest.raises(StorageError, match="locked by another program"):
        project.run(protocol(llm(server, max_concurrent_requests=1)))
    other.close()
    until(lambda: not project.progress().running)
    assert project.run().state == "done"
    assert len(server.calls) == 7


def test_a_full_disk_stops_the_run_with_a_sound_project(empty, server, monkeypatch):
    empty.import_records(studies(200), keep_duplicates=True)
    empty.set_protocol(protocol(llm(server)))
    receive, [(pages,)] = calls.receive, query(empty, "PRAGMA page_count")

    def on_a_small_disk(connection, *arguments):
        connection.execute(f"PRAGMA max_page_count = {pages + 5}")  # SQLite's own way to be full
        receive(connection, *arguments)

    with monkeypatch.context() as patch, pytest.raises(StorageError, match="is full"):
        patch.setattr(calls, "receive", on_a_small_disk)
        empty.run()
    assert query(empty, "PRAGMA integrity_check") == [("ok",)]
    assert len(server.calls) < 100
    assert empty.run().state == "done"
