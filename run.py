"""Install Review Workbench into .venv beside this file, and start it.

python run.py          open the app
python run.py notebook open the example notebooks in JupyterLab
python run.py test     run the tests (further arguments go to pytest)
python run.py lint     run ruff and mypy
python run.py ...      any workbench command, such as: status review.db
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
MAPPED = ("components", "pages", "sample_data", "storage")
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(extra: str = "") -> None:
    """Install, unless the same requirements were installed before."""
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")))
    wanted.update(bytes(ROOT))
    stamp = VENV / f"installed-{extra or 'app'}"
    if stamp.exists() and stamp.read_text() == wanted.hexdigest() and os.path.exists(PYTHON):
        return
    print("Installing into .venv. The first time, this takes a few minutes.", file=sys.stderr, flush=True)
    if not os.path.exists(PYTHON) or subprocess.call([PYTHON, "-m", "pip", "-V"], stdout=subprocess.DEVNULL):
        try:
            venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError):
            sys.exit("A virtual environment could not be made. On Debian or Ubuntu: sudo apt install python3-venv")
    target = f".[{extra}]" if extra else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed: see the lines above. Check the connection, then run this again.")
    # pip compiles everything else. Without this, a start is slower wherever Python may not write its caches.
    subprocess.call([PYTHON, "-m", "compileall", "-q", "workbench", *MAPPED], cwd=ROOT, stdout=sys.stderr)
    for done in {stamp, VENV / "installed-app"}:
        done.write_text(wanted.hexdigest())


def module(*arguments: str, cwd: "Path | str | None" = None) -> int:
    path = os.pathsep.join([os.path.dirname(PYTHON), os.environ.get("PATH", "")])  # for Jupyter's kernel
    process = subprocess.Popen([PYTHON, "-m", *arguments], cwd=cwd, env=os.environ | {"PATH": path})
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue  # the child has had the same Ctrl-C, and is finishing cleanly


def lint() -> int:
    failed = module("ruff", "check", ".", cwd=ROOT) | module("ruff", "format", "--check", ".", cwd=ROOT)
    # mypy cannot follow the package-dir mapping, so it checks a copy laid out as the wheel is.
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "workbench", Path(folder, "workbench"))
        for name in MAPPED:
            shutil.copytree(ROOT / name, Path(folder, "workbench", name))
        options = ("--config-file", str(ROOT / "pyproject.toml"), "--cache-dir", str(ROOT / ".mypy_cache"))
        return failed | module("mypy", *options, "workbench", str(ROOT / "run.py"), cwd=folder)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file must start on any Python
        sys.exit("Review Workbench needs Python 3.11 or later. Install it from python.org, then run this again.")
    command = arguments[0] if arguments else "app"
    install(command if command in ("test", "lint", "notebook") else "")
    if command == "test":
        return module("pytest", "-n", "2", "--dist", "worksteal", *arguments[1:], cwd=ROOT)
    if command == "notebook":
        return module("jupyterlab", *arguments[1:], cwd=ROOT / "examples")
    if command == "lint":
        return lint()
    return module("workbench", *(["app", *arguments] if command in ("--port", "--no-browser") else arguments))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
