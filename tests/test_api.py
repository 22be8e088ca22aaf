import asyncio
import signal
import subprocess
import sys
import threading
from collections import Counter

import pandas as pd
import plotly.graph_objects as go
import pytest
from jupyter_client.manager import start_new_kernel
from scripted import agreeable
from support import column, llm, protocol, studies, until

import workbench
from workbench import Criteria, InputError, Round, WorkbenchError, charts


def hold_after(server, count):
    """Answer the first records, and keep the calls for the others open until the event is set."""
    release = threading.Event()

    def script(call):
        if call.number > count:
            release.wait(60)
        return agreeable(call)

    server.script = script
    return release


def test_a_frame_is_unchanged_and_its_types_come_back(empty):
    frame = studies(
        3,
        year=[2001, 2002, 2003],
        size=pd.array([10, None, 30], dtype="Int64"),
        effect=[0.1 + 0.2, None, 2.0],
        funded=[True, False, True],
        searched=pd.to_datetime(["2024-01-31", None, "2024-03-01"]),
        code=["007", "12", "3"],
        score=[5, 1, 3],
    ).set_axis([7, 7, 2])
    before = frame.copy(deep=True)
    empty.import_records(frame, keep_duplicates=True)
    empty.run(protocol(column("score")), show_progress=False)
    results = empty.results()
    pd.testing.assert_frame_equal(frame, before)
    kinds = {"record_id": "i", "year": "i", "size": "i", "effect": "f", "funded": "b", "searched": "M", "priority": "f"}
    assert {name: results[name].dtype.kind for name in kinds} == kinds
    assert results["round-A_score_evaluation"].dtype == results["duplicate_of"].dtype == "Int64"
    for name in frame:
        assert results[name].isna().tolist() == frame[name].isna().tolist()
        assert results[name].dropna().tolist() == frame[name].dropna().tolist()


def test_a_files_numbers_are_numbers_unless_that_would_change_them(empty, tmp_path):
    studies(2, year=["2001", ""], code=["007", "8"], pmid=["11", "12"]).to_csv(tmp_path / "search.csv", index=False)
    empty.import_records(tmp_path / "search.csv", keep_duplicates=True)
    results = empty.results()
    assert results["year"].dtype == "Int64"
    assert results[["code", "pmid"]].to_numpy().tolist() == [["007", "11"], ["8", "12"]]


def test_a_run_works_inside_a_running_loop_and_can_be_awaited(project, server):
    async def cell():
        return [
            project.run(protocol(llm(server)), limit=2),
            await project.start(limit=2),
            await project.arun(),
        ]

    assert [progress.done for progress in asyncio.run(cell())] == [2, 2, 2]
    assert project.progress().state == "done" and len(server.calls) == 6


def test_cancelling_an_awaited_run_stops_it(project, server):
    release = hold_after(server, 0)

    async def cell():
        task = asyncio.create_task(project.arun(protocol(llm(server, max_concurrent_requests=1))))
        await asyncio.to_thread(until, lambda: server.open)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cell())
    release.set()
    until(lambda: project.progress().state == "stopped")
    assert project.progress().done == len(server.calls) == 1


def test_an_interrupt_saves_the_calls_in_flight(project, server):
    release = hold_after(server, 2)

    def interrupt():
        until(lambda: len(server.calls) == 4)
        signal.raise_signal(signal.SIGINT)
        until(lambda: project.progress().activity.startswith("Stopping"))
        release.set()

    # A process that was started in the background ignores interrupts.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            project.run(protocol(llm(server, max_concurrent_requests=2)))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (project.progress().state, project.progress().done) == ("stopped", 4)
    assert project.run().state == "done" and len(server.calls) == 6


def test_restarting_the_kernel_repeats_only_the_calls_in_flight(project, server, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    release = hold_after(server, 3)
    project.set_protocol(protocol(llm(server, max_concurrent_requests=2)))
    opened = "import workbench; project = workbench.Project('review.db'); "
    kernel, client = start_new_kernel(cwd=tmp_path)
    try:
        client.execute(opened + "run = project.start()")
        until(lambda: len(server.calls) == 5 and project.status()["reviews"]["done"] == 3)
        kernel.restart_kernel()
        release.set()
        client.wait_for_ready(60)
        assert not project.progress().running
        reply = client.execute_interactive(opened + "project.run()", timeout=120, output_hook=lambda message: None)
        assert reply["content"]["status"] == "ok", reply
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    assert Counter(call.number for call in server.calls) == {1: 1, 2: 1, 3: 1, 4: 2, 5: 2, 6: 1}
    assert project.progress().state == "done"


def test_reprs_show_text_as_text(project, server):
    awkward = "$5 to $10 <img src=x>"
    reviewer = llm(server, persona=awkward)
    chosen = protocol(reviewer, title=awkward, criteria=Criteria(include=[awkward]))
    run = project.start(chosen, keys={"alice": "sk-secret"})
    progress = run.wait()
    progress.messages.append(awkward)
    for shown in (project, chosen, chosen.criteria, reviewer, progress):
        html = shown._repr_html_()
        assert "$5 to $10 &lt;img" in html and "<img" not in html and "sk-secret" not in html
    assert "6 of 6" in run._repr_html_()
    assert "alice" in Round(name="A", reviewers=["alice"])._repr_html_()


def test_charts_are_plotly_figures(empty):
    empty.import_records(studies(2, first_score=[5, 1], second_score=[5, 2]), keep_duplicates=True)
    with pytest.raises(InputError, match="run the reviewers first"):
        charts.heatmap(empty)
    empty.run(protocol(column("first_score"), column("second_score")), show_progress=False)
    assert all(isinstance(getattr(charts, name)(empty), go.Figure) for name in charts.__all__)
    with pytest.raises(InputError, match="first_score and second_score"):
        charts.heatmap(empty, "nobody")


def test_errors_share_a_base():
    errors = [getattr(workbench, name) for name in workbench.__all__ if name.endswith("Error")]
    assert errors and all(issubclass(error, WorkbenchError) for error in errors)


def test_importing_loads_neither_litellm_nor_streamlit():
    source = "import sys; from workbench import *; from workbench import charts, widgets; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, check=True).stdout.split()
    assert not {"litellm", "streamlit"}.intersection(loaded)
