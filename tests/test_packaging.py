"""Installs the package in each way that users do, away from the checkout."""

import ast
import os
import re
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = ("stream", "state", "consumers")
OWN_MODULES = "raise SystemExit('the user\\'s own module was imported')"


def source_files():
    """By their paths in the package."""
    for folder in (*FOLDERS, "newsfold"):
        for parent, _, names in os.walk(ROOT / folder):
            for path in (Path(parent, name) for name in names if "__pycache__" not in parent):
                yield "newsfold/" * (folder in FOLDERS) + path.relative_to(ROOT).as_posix(), path


def run(*command, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    run(sys.executable, "-m", "hatchling", "build", "-d", folder, cwd=ROOT)
    return {"wheel": next(folder.glob("*.whl")), "source archive": next(folder.glob("*.tar.gz"))}


def installed(folder, *what):
    """The Python of a new environment, which borrows the dependencies of this one but not its newsfold."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed", *what)
    return python, packages


def beside_own_modules(folder):
    folder.mkdir()
    for name in FOLDERS:
        (folder / f"{name}.py").write_text(OWN_MODULES)
    return folder


def git_url(folder):
    for name in (*FOLDERS, "newsfold"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "test"]):
        run(*git, *command)
    return f"git+{folder.as_uri()}"


def test_the_wheel_holds_every_file_under_the_one_name(built):
    names = {name for name in zipfile.ZipFile(built["wheel"]).namelist() if ".dist-info/" not in name}
    assert names == dict(source_files()).keys() >= {"newsfold/py.typed"}


@pytest.mark.parametrize("way", ["source archive", "git", "editable"])
def test_it_installs_and_starts_beside_the_users_own_modules(built, tmp_path, way):
    what = {"git": lambda: [git_url(tmp_path / "clone")], "editable": lambda: ["--editable", ROOT]}
    python, packages = installed(tmp_path / "env", *what.get(way, lambda: [built[way]])())
    work = beside_own_modules(tmp_path / "work")

    assert "cluster" in run(python, "-m", "newsfold", "--help", cwd=work)
    code = "import newsfold; print(newsfold.open().lookup('a'), newsfold.__file__)"
    assert run(python, "-c", code, cwd=work).startswith(f"[None] {ROOT if way == 'editable' else packages}")


def test_the_manuals_python_examples_run_from_the_wheel(built, tmp_path):
    python, packages = installed(tmp_path / "env", built["wheel"])
    (packages / "newsfold/stream/__pycache__").mkdir(exist_ok=True)
    for kernel in (ROOT / "stream").rglob("*.kernel"):  # Spares compiling them again.
        shutil.copy(kernel, packages / "newsfold" / kernel.relative_to(ROOT))
    for page in ("docs/python.md", "README.md"):
        examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)
        assert examples
        run(python, "-c", "\n".join(examples), cwd=beside_own_modules(tmp_path / Path(page).stem))


def test_no_class_name_has_two_meanings():
    modules = (ast.parse(path.read_bytes()) for name, path in source_files() if name.endswith(".py"))
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
