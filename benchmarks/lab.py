"""The lab: how soon it is usable, how quickly it answers, how fast it trains, and a whole class.

Each lab is a process of its own on 127.0.0.1. A simulated visitor asks for pictures of the Watch
view as often as the page would. The first figure needs Chromium, on PATH or in QLEARNLAB_CHROMIUM.
"""

import asyncio
import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time

import numpy as np
import psutil
from measure import QLEARNLAB, show, timed
from playwright.sync_api import sync_playwright
from websockets.asyncio.client import connect

import qlearnlab as ql

WATCH = {"boards": {"pace": 16}, "curve": {}, "findings": {}}
LIMITS_OF_A_CLASS = """
from qlearnlab.lab import launch, limits, setups
lab = launch.Lab(setups.RunFactory(limits.SHARED), launch.listen("127.0.0.1", 0))
print(lab.link, flush=True)
lab.run()
"""
OFF_THE_NETWORK = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
RUNS = {
    "snake-repaired": ("snake-repaired", {}, {"steps": 60_000_000}),
    "the champion": ("snake", {}, {"steps": 5_000_000}),
    "slippery walker": ("walker", {"slip": 0.2}, {"steps": 100_000_000}),
    "dqn": ("snake", {"sensors": ["view", "food"]}, {"algorithm": "dqn", "steps": 300_000}),
}
CLASS = [
    {"world": "snake-repaired", "steps": 10**10},
    {"world": "snake", "steps": 10**10},
    {"world": "gridworld", "steps": 10**10},
]
VISITORS, CLASS_SECONDS = 30, 20


@contextlib.contextmanager
def running(words=(*QLEARNLAB, "lab", "--port", "0", "--no-browser")):
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1], psutil.Process(process.pid)
        finally:
            process.terminate()


def seconds_until_usable():
    """From the command to a page whose Step button has taken a step, in an open browser."""
    chromium = os.environ.get("QLEARNLAB_CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFF_THE_NETWORK)

        def once():
            page = browser.new_context().new_page()
            page.set_default_timeout(120_000)
            began = time.perf_counter()
            with running() as (link, _):
                page.goto(link)
                page.get_by_role("button", name="Step", exact=True).click()
                page.wait_for_selector("#steps:text-is('1')")
                seconds = time.perf_counter() - began
                page.close()
            return seconds

        once()  # Fills the cache of compiled code.
        return statistics.median(once() for _ in range(5))


class Visitor:
    def __init__(self, socket):
        self.socket, self.waits, self.reply = socket, [], {}
        self.one_at_a_time = asyncio.Lock()

    async def ask(self, do=None, **given):
        message = {"show": WATCH} | ({"do": do, "with": given} if do else {})
        async with self.one_at_a_time:
            await self.socket.send(json.dumps(message))
            self.reply = json.loads(await self.socket.recv())
        assert not self.reply.get("error") and not self.reply["notice"], self.reply

    async def watch(self):
        while self.reply["run"]["running"]:
            began = time.perf_counter()
            await self.ask()
            await asyncio.sleep(began + self.reply["look_again"] - time.perf_counter())

    async def fiddle(self, every):
        """Set gamma to what it is, at random moments. The wait includes any picture on its way."""
        while True:
            await asyncio.sleep(random.uniform(0, 2 * every))
            began = time.perf_counter()
            await self.ask("dial", name="gamma", value=self.reply["run"]["dials"]["gamma"])
            self.waits.append(1000 * (time.perf_counter() - began))

    async def train(self, every):
        await self.ask("play")
        fiddling = asyncio.create_task(self.fiddle(every))
        await self.watch()
        async with self.one_at_a_time:
            fiddling.cancel()


async def seated(link, setup, stack):
    address = link.replace("http", "ws").replace("/?", "/socket?")
    socket = await stack.enter_async_context(connect(address, proxy=None, ping_interval=None))
    await socket.recv()
    visitor = Visitor(socket)
    await visitor.ask("start", setup=setup)
    await visitor.ask("speed", steps=0)
    return visitor


async def alone(link, setup):
    async with contextlib.AsyncExitStack() as stack:
        visitor = await seated(link, setup, stack)
        began = time.perf_counter()
        await visitor.train(every=0.1)
        seconds = time.perf_counter() - began
        while visitor.reply["findings"]["checking"]:  # Or it would slow the next measurement.
            await asyncio.sleep(0.2)
            await visitor.ask()
        return seconds, visitor.waits


async def whole_class(link, process):
    async with contextlib.AsyncExitStack() as stack:
        visitors = [await seated(link, CLASS[n % 3] | {"seed": n}, stack) for n in range(VISITORS)]
        lessons = [asyncio.create_task(visitor.train(every=1)) for visitor in visitors]
        megabytes = 0
        for _ in range(CLASS_SECONDS):
            await asyncio.sleep(1)
            megabytes = max(megabytes, process.memory_info().rss / 1e6)
        assert all(visitor.reply["run"]["running"] for visitor in visitors)
        await asyncio.gather(*(visitor.ask("pause") for visitor in visitors), *lessons)
    steps = [visitor.reply["run"]["steps"] for visitor in visitors[::3]]
    return [wait for each in visitors for wait in each.waits], megabytes, min(steps) / max(steps)


def percentiles(waits):
    return "{:.0f} / {:.0f} / {:.0f} ms".format(*np.percentile(waits, [50, 95, 100]))


def rows():
    yield "Usable after a warm start", f"{seconds_until_usable():.2f} s", "3 s"
    with running() as (link, _):
        for name, (source, options, settings) in RUNS.items():
            world, shares, waits = ql.world(source, **options), [], []
            ql.train(world, **settings | {"steps": 1}, progress=False)
            for _ in range(3):
                _, direct = timed(ql.train, world, **settings, progress=False)
                seconds, more = asyncio.run(alone(link, {"world": source, **options, **settings}))
                shares.append(direct / seconds)
                waits += more
            yield (
                f"Flat out, of ql.train's speed: {name}",
                f"{statistics.median(shares):.0%}",
                "80%",
            )
            yield f"A control (median / 95% / worst): {name}", percentiles(waits), "100 ms"
    with running([sys.executable, "-c", LIMITS_OF_A_CLASS]) as (link, process):
        waits, megabytes, evenness = asyncio.run(whole_class(link, process))
    yield (
        f"{VISITORS} visitors: a control (median / 95% / worst)",
        percentiles(waits),
        "95%: 250 ms",
    )
    yield f"{VISITORS} visitors: the server's memory", f"{megabytes:.0f} MB", "1,500 MB"
    yield f"{VISITORS} visitors: fewest steps over most, in one world", f"{evenness:.0%}", ""


if __name__ == "__main__":
    show(("The lab", "measured", "target"), rows())
