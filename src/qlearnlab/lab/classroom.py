"""The visitors, and how they share the processor's cores."""

import asyncio
import contextlib
import os
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from qlearnlab.errors import InputError
from qlearnlab.lab.session import Session
from qlearnlab.lab.setups import RunFactory

T = TypeVar("T")
LONGEST_WAIT_SECONDS = 0.25


class Classroom:
    def __init__(self, factory: RunFactory) -> None:
        self.factory, self.limits = factory, factory.limits
        self.seats: dict[str, Seat] = {}
        # Semaphores serve in order of arrival, which makes the shares equal. Jobs have their own,
        # because a turn of diagnosis may be long, and training should not stall behind it.
        cores = os.cpu_count() or 1
        self.training, self.jobs = asyncio.Semaphore(cores), asyncio.Semaphore(cores)
        self.downloads = asyncio.Lock()  # Matplotlib's style is shared, so one report at a time
        self.threads = ThreadPoolExecutor(self.limits.visitors + 2 * cores + 1)

    def seat_for(self, key: str) -> "Seat":
        """The seat with this key, or else a new one."""
        if seat := self.seats.get(key):
            if seat.pages >= self.limits.pages:
                raise InputError(f"This run is open in {seat.pages} tabs already. Close one.")
            return seat
        if len(self.seats) >= self.limits.visitors:
            self._make_room()
        seat = Seat(self)
        self.seats[seat.key] = seat
        return seat

    def release_idle(self) -> None:
        for seat in list(self.seats.values()):
            if seat.idle_minutes > self.limits.idle_minutes:
                self.release(seat)

    def release(self, seat: "Seat") -> None:
        del self.seats[seat.key]
        seat.released.set()
        seat.session.jobs.clear()
        for task in seat.tasks.values():
            task.cancel()

    async def in_thread(self, function: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.threads, function, *args)

    def _make_room(self) -> None:
        closed = [seat for seat in self.seats.values() if not seat.pages]
        longest = max(closed, key=lambda seat: seat.idle_minutes, default=None)
        if longest is None or longest.idle_minutes < self.limits.absent_minutes:
            raise InputError(f"The lab is full: it has {self.limits.visitors} seats.")
        self.release(longest)


class Seat:
    """One visitor. Their session outlives their connection, so a reload loses nothing."""

    def __init__(self, room: Classroom) -> None:
        self.room, self.key, self.session = room, secrets.token_urlsafe(16), Session(room.factory)
        self.pages = 0
        self.released = asyncio.Event()
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self._lock = asyncio.Lock()  # Held by whoever is using the session's run
        self._file = asyncio.Lock()
        self._allowance, self._counted = float(room.limits.messages_a_second), time.monotonic()

    @property
    def idle_minutes(self) -> float:
        return (time.monotonic() - self.session.last_used) / 60

    def count_message(self) -> None:
        now, rate = time.monotonic(), self.room.limits.messages_a_second
        self._allowance = min(rate, self._allowance + (now - self._counted) * rate) - 1
        self._counted = now
        if self._allowance < 0:
            self._allowance = 0
            raise InputError(f"Too fast: the lab takes {rate} messages a second from a visitor.")

    def one_file(self) -> asyncio.Lock:
        """To hold while a file is on its way, so that a visitor cannot pile them up in memory."""
        if self._file.locked():
            raise InputError("One file at a time: the last one is still on its way.")
        return self._file

    async def use(self, function: Callable[..., T], *args: Any) -> T:
        """Call `function(session, *args)` between two turns of training."""
        try:
            async with self._lock:
                return await self.room.in_thread(function, self.session, *args)
        finally:
            self._wake()

    def _wake(self) -> None:
        loops = (
            ("training", self.session.training, self._train),
            ("jobs", self.session.jobs, self._do_jobs),
        )
        for name, needed, loop in loops:
            asleep = name not in self.tasks or self.tasks[name].done()
            if needed and asleep and not self.released.is_set():
                self.tasks[name] = asyncio.create_task(loop())

    async def _train(self) -> None:
        while self.session.training:
            rest = 0.0
            await self._session_free()
            async with self.room.training:
                # A core waits for a picture to be made, but not for a compile or an upload.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                        await self._session_free()
                    rest = await self.use(Session.train_a_turn)
            await asyncio.sleep(rest)

    async def _session_free(self) -> None:
        async with self._lock:
            pass

    async def _do_jobs(self) -> None:
        while self.session.jobs:
            async with self.room.jobs:
                await self.room.in_thread(self.session.work_a_turn)
