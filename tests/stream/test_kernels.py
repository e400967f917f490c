import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from newsfold.stream.kernels.kernel import kernel

STREAM = Path(__file__).parents[2] / "stream"
MAIN = """
from newsfold.stream.helper import scaled
from newsfold.stream.kernels.kernel import kernel

@kernel
def answer():
    return scaled(2)
"""
HELPER = """
from newsfold.stream.constant import FACTOR
from newsfold.stream.kernels.kernel import kernel

@kernel
def scaled(value):
    return FACTOR * value
"""


@pytest.fixture
def answer(tmp_path):
    """Runs a kernel in a package of its own, and gives its answer and whether numba was loaded for it."""
    folder = tmp_path / "newsfold" / "stream"
    shutil.copytree(STREAM / "kernels", folder / "kernels")
    shutil.copy(STREAM / "errors.py", folder)
    (folder.parent / "__init__.py").touch()
    (folder / "main.py").write_text(MAIN)
    (folder / "helper.py").write_text(HELPER)

    def run(factor):
        (folder / "constant.py").write_text(f"FACTOR = {factor}")
        code = "import sys; from newsfold.stream.main import answer; print(answer(), 'numba' in sys.modules)"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment, text=True)

    return run


def test_a_cached_kernel_needs_no_numba_and_follows_a_constant_two_files_away(answer):
    assert [answer(factor) for factor in (3, 3, 5)] == ["6 True\n", "6 False\n", "10 True\n"]


def test_a_kernel_that_was_cut_short_is_compiled_again(answer, tmp_path):
    answer(3)
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:200])
    assert [answer(3), answer(3)] == ["6 True\n", "6 False\n"]


class Grid(NamedTuple):
    cells: np.ndarray
    factor: float


@kernel
def weigh(grid, offset, negate, sums):
    for row in range(grid.cells.shape[0]):
        for column in range(grid.cells.shape[1]):
            sums[row] += grid.cells[row, column] * grid.factor * (-1 if negate else 1) + offset
    return offset - 1


@pytest.mark.parametrize(("factor", "negate"), [(0.5, False), (0.5, True), (np.float32(0.5), np.True_)])
def test_arguments_arrive_whole_in_any_layout(factor, negate):
    cells = np.arange(24).reshape(4, 6)
    for given in (cells, cells.T, cells[::-1, ::2], cells[:0], cells.astype(np.uint8)):
        sums = np.zeros(len(given))
        assert weigh(Grid(given, factor), -(2**40), negate, sums) == -(2**40) - 1
        assert sums.tolist() == (given * (-0.5 if negate else 0.5) - 2**40).sum(axis=1).tolist()


@kernel
def refuse(value):
    if value:
        raise ValueError


@kernel
def halve(value):
    return value / 2


def test_an_exception_and_a_result_that_cannot_be_handed_back_are_errors():
    refuse(0)
    with pytest.raises(RuntimeError, match="refuse"):
        refuse(1)
    with pytest.raises(TypeError, match="halve"):
        halve(3)
