"""Five people, each a process, decide at once during a full-speed run. A backup is taken meanwhile, and restored."""

import argparse
import itertools
import multiprocessing
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import COMMAND, measure
from fast_server import seen, serving
from invented import write_csv
from support import protocol

from workbench import Project, Reviewer, StorageError
from workbench.project import queries

PEOPLE = 5


def screen(path: Path, number: int, records: int, pause: float, ready, stop, results) -> None:
    """Each decision carries its own mark, so that a lost one can be told from a repeated one."""
    project, made, errors = Project(path), [], []
    ready.wait()
    for count in itertools.count():
        if stop.wait(pause):
            break
        mark, start = f"{number}/{count}", time.time()
        try:
            project.decide(1 + count % records, ("include", "exclude")[count % 2], by=f"person {number}", note=mark)
            made.append((mark, start, time.time()))
        except (StorageError, sqlite3.Error) as error:
            errors.append(str(error))
    results.put((made, errors))


def query(path: Path, sql: str) -> list[tuple]:
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def faults(restored: Project, original: Project, due: set[str], reviews_due: int) -> list[str]:
    """Whole: sound, with all that was saved before the backup began, and each table a beginning of the original."""
    checks = {
        "integrity": query(restored.path, "PRAGMA integrity_check") == [("ok",)],
        "references": not query(restored.path, "PRAGMA foreign_key_check"),
        "earlier decisions": due <= {note for (note,) in query(restored.path, "SELECT note FROM decisions")},
        "earlier reviews": restored.status()["reviews"]["done"] >= reviews_due,
        "record count": queries.counts(restored) == queries.counts(original),
        "lease": restored.progress().state == "interrupted",
    }
    for table in ("records", "decisions", "reviews", "answers"):
        rows = query(restored.path, f"SELECT * FROM {table} ORDER BY rowid")
        checks[table] = rows == query(original.path, f"SELECT * FROM {table} ORDER BY rowid LIMIT {len(rows)}")
    return [name for name, passed in checks.items() if not passed]


def main(folder: Path, address: str, records: int, calls: int, pause: float) -> bool:
    project = Project(folder / "review.db")
    project.import_records(write_csv(folder / "records.csv", records), keep_duplicates=True)
    reviewer = Reviewer(name="a", model="openai/gpt-4o-mini", api_base=address, max_concurrent_requests=100)
    project.set_protocol(protocol(reviewer))
    context = multiprocessing.get_context("spawn")
    ready, stop, results = context.Barrier(PEOPLE + 1), context.Event(), context.Queue()
    for number in range(1, PEOPLE + 1):
        arguments = (project.path, number, records, pause, ready, stop, results)
        context.Process(target=screen, args=arguments, daemon=True).start()
    with subprocess.Popen([*COMMAND, "run", project.path, "--limit", str(calls)], stdout=subprocess.DEVNULL) as run:

        def reach(count: int) -> None:
            while seen(address)["calls"] < count and run.poll() is None:
                time.sleep(0.1)

        reach(1)
        ready.wait()
        reach(calls // 4)
        [(reviews_due,)], begun = query(project.path, "SELECT count(*) FROM reviews"), time.time()
        backup = measure("backup", project.path, folder / "review.backup")
    stop.set()
    outcomes = [results.get() for _ in range(PEOPLE)]
    made = [decision for decisions, _ in outcomes for decision in decisions]
    errors = [error for _, met in outcomes for error in met]
    kept = sorted(note for (note,) in query(project.path, "SELECT note FROM decisions"))
    taken, server, progress = [end - start for _, start, end in made], seen(address), project.progress()
    start = time.perf_counter()
    restored = Project.restore(folder / "review.backup", folder / "restored.db")
    restoring = time.perf_counter() - start
    wrong = faults(restored, project, {mark for mark, _, end in made if end < begun}, reviews_due)
    rate, megabytes = server["calls"] / (server["last"] - server["first"]), restored.path.stat().st_size / 1e6
    print(f"run: {progress.done:,} of {calls:,} reviews from {server['calls']:,} calls, {rate:.0f} calls a second")
    print(f"decisions: {len(made):,} made, {len(kept):,} kept; lock errors: {len(errors)}", *set(errors), sep="\n")
    print(f"a decision: median {statistics.median(taken) * 1000:.0f} ms, slowest {max(taken) * 1000:.0f} ms")
    print(f"backup of {megabytes:.0f} MB: {backup.seconds:.1f} s; restore: {restoring:.1f} s")
    print(f"the restore is {'NOT whole: ' + ', '.join(wrong) if wrong else 'whole'}")
    return kept == sorted(mark for mark, *_ in made) and progress.done == calls and not errors and not wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=5000)
    parser.add_argument("--calls", type=int, default=5000, help="Enough that the run outlasts the backup.")
    parser.add_argument("--pause", type=float, default=0.1, help="Seconds between one person's decisions.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, serving(0.2) as server_address:
        calls = min(options.calls, options.records)
        sys.exit(not main(Path(scratch), server_address, options.records, calls, options.pause))
