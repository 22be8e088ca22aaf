"""Files are read in a process of their own, so that one which hangs, swells or crashes it harms nothing else."""

import atexit
import base64
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

from workbench.documents import extraction
from workbench.documents.extraction import Extraction


class _GaveUpError(Exception):
    pass


class _Reader:
    """Kept between files, because starting it costs more than reading one."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self._end)

    def ask(self, *request: Any) -> Any:
        with self._lock:
            if not self._process or self._process.poll() is not None:
                self._end()
                # -P: nothing is imported from the folder that the user happens to be in.
                command = [sys.executable, "-P", "-m", "workbench.documents.reader"]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
            process, done, causes = self._process, threading.Event(), [extraction.CORRUPT]
            assert process.stdin and process.stdout
            watcher = threading.Thread(target=_watch, args=(process, done, causes), daemon=True)
            watcher.start()
            try:
                pickle.dump(request, process.stdin)
                process.stdin.flush()
                return json.loads(process.stdout.readline())
            except BaseException as error:  # after Ctrl-C too, or the next file would get this one's answer
                self._end()
                if isinstance(error, OSError | ValueError):
                    raise _GaveUpError(causes[-1]) from None
                raise
            finally:
                done.set()
                watcher.join()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _watch(process: "subprocess.Popen[bytes]", done: threading.Event, causes: list[str]) -> None:
    deadline = time.monotonic() + extraction.MAX_SECONDS
    with suppress(psutil.Error):
        watched = psutil.Process(process.pid)
        while not done.wait(0.05):
            # On Windows a virtual environment's python.exe only launches the real one.
            family = [*(watched.children() if os.name == "nt" else ()), watched]
            hungry = sum(each.memory_info().rss for each in family) > extraction.MAX_MEMORY
            if hungry or time.monotonic() > deadline:
                causes.append(extraction.TOO_HUNGRY if hungry else extraction.TOO_SLOW)
                for each in family:
                    each.kill()
                return


_reader = _Reader()


def read(name: str, content: bytes) -> Extraction:
    try:
        return Extraction(*_reader.ask("read", name, content))
    except _GaveUpError as error:
        return Extraction("", [], str(error))


def picture(content: bytes, page: int, text: str, spans: Sequence[Sequence[int]]) -> bytes | None:
    try:
        return base64.b64decode(_reader.ask("picture", content, page, text, spans))
    except _GaveUpError:
        return None


def _serve() -> None:
    """Answers go back as JSON: this process meets foreign files, so its parent unpickles nothing from it."""
    from workbench.documents import formats, pdf

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job, *arguments = pickle.load(sys.stdin.buffer)
        answer = formats.read(*arguments) if job == "read" else base64.b64encode(pdf.picture(*arguments)).decode()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
