"""The manual's Python examples and the example notebooks, run as a reader would run them."""

import re
import subprocess
import sys
import textwrap

import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

from workbench import Project

BLOCK = re.compile(r"^ *```python\n(.*?)^ *```", re.M | re.S)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text("utf-8"))
]
NOTEBOOKS = sorted(ROOT.glob("examples/*.ipynb"))


def test_there_are_examples_to_run():
    assert ROOT / "docs" / "notebooks.md" in PAGES and len(NOTEBOOKS) >= 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page, server, tmp_path, model_folder):
    source = "\n".join(map(textwrap.dedent, BLOCK.findall(page.read_text("utf-8"))))
    script = tmp_path / "page.py"
    script.write_text(source.replace("http://127.0.0.1:8000/v1", server.url), "utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_without_a_key(path, tmp_path, monkeypatch, model_folder):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "clear the outputs before committing"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    # A widget shows an error instead of raising it.
    assert 'role=\\"alert\\"' not in nbformat.writes(notebook)
    assert Project(next(tmp_path.glob("*.db"))).progress().state == "done"
