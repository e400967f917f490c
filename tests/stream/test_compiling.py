import shutil
import subprocess
import sys
from pathlib import Path

STREAM = Path(__file__).parents[2] / "stream"
KERNEL = """
from newsfold.stream.compiling import kernel
from newsfold.stream.helper import scaled

@kernel()
def answer():
    return scaled(2)
"""
HELPER = """
from numba.extending import register_jitable
from newsfold.stream.constant import FACTOR

@register_jitable
def scaled(value):
    return FACTOR * value
"""


def test_a_cached_kernel_follows_a_constant_two_files_away(tmp_path):
    (folder := tmp_path / "newsfold" / "stream").mkdir(parents=True)
    for name in ("compiling.py", "errors.py"):
        shutil.copy(STREAM / name, folder)
    (folder.parent / "__init__.py").touch()
    (folder / "main.py").write_text(KERNEL)
    (folder / "helper.py").write_text(HELPER)

    def answer_and_cache_hits(factor):
        (folder / "constant.py").write_text(f"FACTOR = {factor}")
        code = "from newsfold.stream.main import answer; print(answer(), len(answer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, text=True).split()

    assert [answer_and_cache_hits(factor) for factor in (3, 3, 5)] == [["6", "0"], ["6", "1"], ["10", "0"]]
