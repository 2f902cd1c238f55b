"""Seeded nonsense. Each message gets an answer or a clear refusal, and the lab logs no fault."""

import json
import random

import pytest

from qlearnlab.base.declared import declarations
from qlearnlab.lab.commands import COMMANDS
from qlearnlab.lab.curriculum import LESSONS
from qlearnlab.lab.panels import PANELS
from qlearnlab.lab.setups import SETTINGS
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.options import Options

NAMES = [*SETTINGS, *declarations(Options)]
ODD = [
    *(None, True, False, -1, 0, 1, 2, 3, 15, 0.5, 10**30, 10**400, 1e308, float("nan")),
    *("", "x", "\x00", "\ud800", "<b>", "0, 1", "north", "alpha", "sarsa", "S.\n.G"),
    *([], {}, [[]], [None], [0, 0], ["S.G"], ["danger"], {"goal": 1}, {"food": []}, {"": None}),
]
LIKELY = {
    "name": ["alpha", "gamma", "epsilon", "seed", "max_steps", *list(LESSONS)[:-1]],
    "values": ["0, 1", "0.1 0.1", "1,2,x", "1e400, nan"],
    "direction": ["north", "east", "south", "west", None],
    **{name: [True, False] for name in ("on", "train", "follow", "visited", "predicting")},
}


def value_for(name, rng):
    if rng.random() < 0.15:
        return rng.choice(ODD)
    if name in ("setup", "changes"):
        setup = {rng.choice(NAMES): rng.choice(ODD) for _ in range(rng.randrange(3))}
        return setup | ({"world": rng.choice(list(WORLDS))} if name == "setup" else {})
    return rng.choice(LIKELY.get(name, [0, 1, 1, 2, 10]))


def pick(menu, rng):
    name = rng.choice(list(menu.entries))
    return name, {each: value_for(each, rng) for each in menu.entries[name][1]}


@pytest.mark.parametrize("seed", range(3))
def test_any_message_is_answered(student, seed):
    rng, refused = random.Random(seed), 0
    for _ in range(400):
        do, given = pick(COMMANDS, rng)
        message = {"do": do, "with": given, "show": dict(pick(PANELS, rng) for _ in range(2))}
        if rng.random() < 0.1:
            message[rng.choice(list(message))] = rng.choice(ODD)
        text = json.dumps(message)
        if rng.random() < 0.05:
            text = text[: rng.randrange(len(text))]
        reply = json.loads(student.exchange(text).encode(), parse_constant=pytest.fail)
        assert reply.get("error") or "run" in reply
        refused += "error" in reply
        if student.session.training and rng.random() < 0.1:
            student.session.train_a_turn()
    assert 40 < refused < 360


@pytest.mark.parametrize(
    "text", ["", "[" * 60_000, "9" * 60_000, "null", '{"do": ' * 5000], ids=len
)
def test_text_that_is_no_message(student, text):
    assert "JSON object" in json.loads(student.exchange(text))["error"]
