"""The disk cache, seen from fresh processes that run a copy of the package."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

import qlearnlab
from qlearnlab.base.compiler import kernel
from qlearnlab.base.jit.kernels import _interrupts_kept
from qlearnlab.base.rng import stream

CALLEE = "from qlearnlab.base.compiler import jitable\nanswer = jitable(lambda: {})\n"
CALLER = """
import logging, sys
from qlearnlab.base.compiler import kernel
from qlearnlab.worlds.callee import answer
logging.basicConfig(stream=sys.stdout, level="INFO")
print(kernel(lambda: answer())())
"""


@pytest.fixture
def copy(tmp_path):
    package = tmp_path / "qlearnlab"
    shutil.copytree(
        Path(qlearnlab.__file__).parent, package, ignore=shutil.ignore_patterns("*.nb?")
    )
    (package / "worlds/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "caller.py").write_text(CALLER)
    return tmp_path


def start(folder, **environment):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | environment
    return subprocess.Popen(
        [sys.executable, "caller.py"],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def output(process):
    return process.communicate()[0]


def test_the_cache_serves_until_a_callee_in_another_file_changes(copy):
    both_at_once = [output(each) for each in [start(copy), start(copy)]]
    assert all(text.endswith("1\n") for text in both_at_once)
    assert "Compiling" in "".join(both_at_once)
    assert output(start(copy)) == "1\n"
    (copy / "qlearnlab/worlds/callee.py").write_text(CALLEE.format(22))
    assert output(start(copy)).endswith("\n22\n")


@pytest.mark.parametrize(("files", "kept"), [("*.nbi", 0), ("*.nbc", 0), ("*.nbc", 100)])
def test_a_cache_file_that_was_cut_short_is_made_again(files, kept, copy):
    output(start(copy))
    [file] = copy.rglob(files)
    file.write_bytes(file.read_bytes()[:kept])
    assert output(start(copy)).endswith("\n1\n")
    assert output(start(copy)) == "1\n"


def test_it_runs_with_nowhere_to_cache(copy):
    (copy / "__pycache__").touch()  # A file where each folder would go, which stops even root.
    nowhere = str(copy / "caller.py" / "cache")
    blocked = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "LOCALAPPDATA"], nowhere)
    assert output(start(copy, **blocked)).endswith("\n1\n")
    assert not list(copy.rglob("*.nbi"))


def test_an_interrupt_that_a_finaliser_swallows_is_not_lost():
    class Swallows:
        def __del__(self):
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), _interrupts_kept():
        Swallows()
        for _ in range(1000):
            time.sleep(0.01)
    signal.signal(signal.SIGINT, before)


@kernel
def draw_bits(rng):
    return rng.bits()


def test_the_generator_is_wyrand():
    rng = stream(0, "test")
    counter = int(rng.state[0])
    for _ in range(5):
        counter = (counter + 0xA0761D6478BD642F) % 2**64
        high, low = divmod(counter * (counter ^ 0xE7037ED1A0B428DB), 2**64)
        assert draw_bits(rng) == high ^ low


@kernel
def past_the_end(rng):
    return rng.below(rng.state[len(rng.state)])


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="NUMBA_BOUNDSCHECK=1 is not set")
def test_bounds_checks_are_really_on():
    with pytest.raises(IndexError):
        past_the_end(stream(0, "test"))
