"""Checking a file in a process of its own. That limits its time, but is no sandbox."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

import psutil

from qlearnlab.homework.report import Report, remark

# Nothing compiles, opens a window or plays a sound, and sets keep one order.
ENVIRONMENT = {
    "NUMBA_DISABLE_JIT": "1",
    "MPLBACKEND": "Agg",
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_EXPECTED = {
    "update": "the update, such as update_q",
    "choice": "choosing an action, such as choose_action",
    "episode": "playing an episode, such as run_episode",
    "decay": "lowering epsilon, such as train or decay_epsilon",
}


def check_file(file: Path, seconds: float, required: Collection[str]) -> Report:
    """The file gets `seconds` in all, and a tenth of that for any one statement or call."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        out = Path(folder, ".report.json")
        arguments = map(str, (file.resolve(), seconds / 10, out))
        command = [sys.executable, "-P", "-m", "qlearnlab.homework.examine", *arguments]
        has_ended = _run(command, seconds)
        saved = json.loads(out.read_text()) if out.exists() else None
    report = Report.from_dict(saved) if saved else Report()
    if (stage := saved["stage"] if saved else "Starting Python") is not None:
        report.add(remark("exits" if has_ended else "never-ends", f"{stage}\nIt got no further."))
    elif report.checked or not report.findings:
        for part in required:
            if part not in report.checked and not (
                report.findings and part in ("episode", "decay")
            ):
                report.add(
                    remark("not-found", f"There is no function for {_EXPECTED[part]}.", part)
                )
    return report


def _run(command: list[str], seconds: float) -> bool:
    """Whether it ended in time. If not, it is killed, with any process that it started."""
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=os.environ | ENVIRONMENT
    )
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    finally:
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    child.kill()
            process.kill()
            process.wait()
    return True
