"""Whatever is wrong with Numba's cache, a replay gives its result."""

import os
import subprocess
import sys

import pytest

from prowess.engine.fingerprints import fingerprints

LOOP = """
import numpy as np
from prowess.engine import jit
def double(values):
    values[0] *= 2
values = np.array([21.0])
{before}
jit.compiled(double)(values)
print(values[0])
"""


def run(program, cache, **environment):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | environment
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_damaged_cache_files_are_replaced(tmp_path):
    program = LOOP.format(before="print(jit.compiled(double).call_if_ready(np.ones(1)))")
    assert run(program, tmp_path) == ["False", "42.0"]
    for pattern, content in (("*.nbi", b""), ("*.nbc", b"\x80\x04junk")):
        (damaged,) = tmp_path.rglob(pattern)
        damaged.write_bytes(content)
        assert run(program, tmp_path) == ["False", "42.0"]
    assert run(program, tmp_path) == ["True", "42.0"]


@pytest.mark.skipif(sys.platform == "win32", reason="limits on file size are Unix's")
def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    assert run(LOOP.format(before=full_disk), tmp_path) == ["42.0"]


def test_numba_may_be_switched_off(tmp_path):
    program = """
import prowess
from prowess.engine.run import run_table
from prowess.engine.table import MatchTable
table = MatchTable.from_matches([prowess.Match(sides=["ann", "ben"], ranks=[1, 2])])
print(run_table(prowess.Elo(), table, compiled=True).rows[0][0])
"""
    assert run(program, tmp_path, NUMBA_DISABLE_JIT="1") == ["1516.0"]


def test_a_command_runs_plain_at_first_and_leaves_machine_code_for_the_next(tmp_path):
    program = """
import polars as pl, prowess, subprocess
from prowess.engine.run import run_table
from prowess.engine.postponing import compiling_afterwards
from prowess.engine.table import MatchTable
start = subprocess.Popen
subprocess.Popen = lambda *command, **options: start(*command, **options).wait()
players = pl.DataFrame({"name": ["ann", "ben"], "key": ["ann", "ben"]})
table = MatchTable(players, pl.DataFrame({"a": 0, "b": 1, "score": [1.0, 0.0] * 40_000}))
for _ in range(2):
    with compiling_afterwards():
        rows = run_table(prowess.Elo(), table).rows
    print(type(rows).__name__, round(rows[0][0]))
"""
    assert run(program, tmp_path) == ["list", "1492", "ndarray", "1492"]


@pytest.mark.parametrize(
    "source",
    [
        "def rate(x): return x * {}",
        "def scaled(x, by={}): return x * by\ndef rate(x): return scaled(x)",
        "import numpy\nSTEPS = numpy.array([1, {}])\ndef rate(x): return STEPS[x]",
        "def rate(x): return x in {{1, {}}}",
        "import numba\n@numba.njit\ndef scaled(x): return x * {}\ndef rate(x): return scaled(x)",
    ],
)
def test_an_edited_kernel_never_gets_the_machine_code_of_the_old_one(source):
    def fingerprint(number):
        exec(source.format(number), module := {"__name__": "kernels"})
        return fingerprints(module["rate"])[module["rate"]]

    assert fingerprint(2) == fingerprint(2) != fingerprint(3)
