"""Real labs on 127.0.0.1, and visitors to them."""

import contextlib
import dataclasses
import json
import logging
import threading
import time

import httpx
import pytest
from websockets.sync.client import connect

from qlearnlab.lab import launch, messages
from qlearnlab.lab.limits import SHARED
from qlearnlab.lab.session import Session
from qlearnlab.lab.setups import RunFactory

PATIENCE = 180  # Seconds. A first compile may fall into any wait.


@pytest.fixture
def open_lab():
    """Starts a lab with some limits changed. Whatever its `addresses`, it listens on loopback."""
    with contextlib.ExitStack() as stack:

        def start(addresses=(), plugin=None, **limits):
            factory = RunFactory(dataclasses.replace(SHARED, **limits), plugin)
            lab = launch.Lab(factory, launch.listen("127.0.0.1", 0), addresses)
            thread = threading.Thread(target=lab.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, lab.server, "should_exit", True)
            return lab

        yield start


@pytest.fixture
def lab(open_lab):
    return open_lab()


@pytest.fixture(autouse=True)
def faults():
    """A test fails if the lab logged an error, unless the test takes it off this list."""
    logged, handler = [], logging.Handler(logging.ERROR)
    handler.emit = logged.append
    logs = [logging.getLogger(name) for name in ("qlearnlab.lab", "uvicorn.error", "asyncio")]
    for log in logs:
        log.addHandler(handler)
    yield logged
    for log in logs:
        log.removeHandler(handler)
    assert not [logging.Formatter().format(record) for record in logged]


class Asker:
    def ask(self, do=None, show=None, /, **given):
        message = {"show": show or {}} | ({"do": do, "with": given} if do else {})
        return json.loads(self.exchange(json.dumps(message)))

    def do(self, do=None, show=None, /, **given):
        """As `ask`, for what must not be refused."""
        reply = self.ask(do, show, **given)
        assert not reply.get("error") and not reply["notice"], reply
        return reply

    def see(self, panel, **given):
        return self.do(None, {panel: given})[panel]


class Visitor(Asker):
    def __init__(self, lab, socket):
        self.lab, self.socket = lab, socket
        greeting = json.loads(socket.recv(PATIENCE))
        self.key, self.forms = greeting["visitor"], greeting["forms"]

    def exchange(self, text):
        self.socket.send(text)
        return self.socket.recv(PATIENCE)

    def until(self, holds, show=None):
        give_up = time.monotonic() + PATIENCE
        while not holds(reply := self.do(None, show)):
            assert time.monotonic() < give_up, reply
            time.sleep(0.02)
        return reply

    def request(self, path, content=None, **query):
        return httpx.request(
            "GET" if content is None else "POST",
            f"http://127.0.0.1:{self.lab.port}{path}",
            params={"token": self.lab.token, "visitor": self.key, **query},
            content=content,
            timeout=PATIENCE,
            trust_env=False,
        )


@pytest.fixture
def join(open_lab):
    with contextlib.ExitStack() as stack:

        def visit(lab, key="", token=None, **options):
            query = f"token={lab.token if token is None else token}&visitor={key}"
            address = f"ws://127.0.0.1:{lab.port}/socket?{query}"
            return Visitor(lab, stack.enter_context(connect(address, proxy=None, **options)))

        yield visit


class Student(Asker):
    """A visitor without the server: the test decides when the session works."""

    def __init__(self, factory):
        self.session = Session(factory)

    def exchange(self, text):
        return messages.answer(self.session, text, 1)

    def wait(self):
        while self.session.training:
            self.session.train_a_turn()
        while self.session.jobs:
            self.session.work_a_turn()

    def train(self):
        self.do("speed", steps=0)
        self.do("play")
        self.wait()
        return self.session.trial.run


@pytest.fixture
def student():
    student = Student(RunFactory(SHARED))
    yield student
    student.session.jobs.clear()
