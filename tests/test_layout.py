import ast
import shutil
import subprocess
import sys
import zipfile

from support import ROOT

MAPPED = ("components", "pages", "sample_data", "storage")
# Each layer may import itself and those after it.
LAYERS = [
    {"__init__", "__main__", "app", "charts", "cli", "pages", "widgets"},
    {"components", "library", "standalone"},
    {"project"},
    {"running", "reporting", "importing", "documents", "deciding", "auditing"},
    {"analysis", "reviewing"},
    {"storage", "models"},
    {"protocol", "records", "instructions", "errors", "wording", "sample_data"},
]
ONLY_IN = {
    "sqlite3": {"storage"},
    "litellm": {"models"},
    "onnxruntime": {"models"},
    "streamlit": {"app", "pages", "components"},
}


def shipped():
    """Each file of the product, with its path in the wheel."""
    for folder in ("workbench", *MAPPED):
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                inside = path.relative_to(ROOT).as_posix()
                yield path, inside if folder == "workbench" else f"workbench/{inside}"


def test_imports_run_one_way():
    depth = {name: level for level, names in enumerate(LAYERS) for name in names}
    for path, inside in shipped():
        if path.suffix != ".py":
            continue
        home = inside.split("/")[1].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for top, *rest in ((base + alias.name).split(".") for alias in node.names):
                    assert home in ONLY_IN.get(top, {home}), f"{inside} imports {top}"
                    assert top != "workbench" or depth[rest[0]] >= depth[home], f"{inside} imports {rest[0]}"


def test_the_wheel_holds_every_file_under_one_import_name(tmp_path):
    shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "tests"))
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path / "copy", check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert names == {inside for _, inside in shipped()}
