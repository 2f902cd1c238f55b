"""Compiled code cannot be interrupted, so it runs in short chunks."""

import _thread
import contextlib
import signal
import threading
import time
from collections.abc import Iterator

from qlearnlab.worlds.world import World

CHUNK_SECONDS = 0.04
GRACE_SECONDS = 0.3


def chunk_sizes(world: World, seconds: float = CHUNK_SECONDS, first: int = 1024) -> Iterator[int]:
    """Numbers of steps, each sized to take about `seconds`, judging by how long the last took."""
    steps = 1 if world.mode == "python" else first
    while True:
        began = time.perf_counter()
        yield steps
        speed_up = seconds / max(time.perf_counter() - began, 1e-9)
        steps = max(1, min(int(steps * min(speed_up, 8)), 2**22))


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C into an event, so that training can stop where it can resume exactly.

    It still raises `KeyboardInterrupt`: on leaving, or after GRACE_SECONDS, or at a second press.
    """
    pressed = threading.Event()
    in_charge = threading.current_thread() is threading.main_thread()
    if not in_charge or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pressed
        return
    insist = threading.Timer(GRACE_SECONDS, _thread.interrupt_main)

    def on_press(*_: object) -> None:
        if pressed.is_set():
            raise KeyboardInterrupt
        pressed.set()
        insist.start()

    signal.signal(signal.SIGINT, on_press)
    try:
        yield pressed
    finally:
        insist.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        raise KeyboardInterrupt
