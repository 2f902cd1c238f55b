"""The greedy policy as a Python file that imports nothing, and so runs on MicroPython too."""

import math
from typing import Any, BinaryIO

import numpy as np

from qlearnlab.learning.qtable import QTable
from qlearnlab.views.subjects import table_of
from qlearnlab.worlds.python.bins import inner_edges
from qlearnlab.worlds.states import plain

MOST_SPELLED_OUT = 500  # A longer dict would not fit in a small board's memory.
RECORDS_PER_LINE = 100
DIGITS = np.array([code for code in range(35, 127) if chr(code) != "\\"], np.uint8)  # No " or \

HEAD = """\
# The greedy policy for {name}, from qlearnlab. It imports nothing, and runs on MicroPython.
#
#     from policy import act
#     act({example})  # gives {answer}
#
# A state that the table lacks gets the first action.

ACTIONS = {actions}
"""

SPELLED_OUT = """
# For each state, the place of its action in ACTIONS.
POLICY = {{
{entries}}}


def act(state):
    return ACTIONS[POLICY.get(plain(state), 0)]


def plain(state):
    if isinstance(state, dict):
        return tuple(sorted(map(plain, state.items()), key=repr))
    return tuple(map(plain, state)) if isinstance(state, (list, tuple)) else state
"""

PACKED = """
# To fit in little memory, each state is one record of SIZE letters. LINES holds them, sorted. A
# record gives the place of each of the state's parts in PARTS, then of its action in ACTIONS.
PARTS = {parts}
DIGITS = {digits}
SIZE = {size}
LINES = (
{records})


def act(state):
    state = state if isinstance(state, (list, tuple)) else (state,)
    if len(state) != len(PARTS) or any(part not in known for part, known in zip(state, PARTS)):
        return ACTIONS[0]
    key = b"".join(code(known.index(part), len(known)) for part, known in zip(state, PARTS))
    low, high = 0, len(LINES)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if LINES[middle][: len(key)] <= key else (low, middle)
    records = [LINES[low][at : at + SIZE] for at in range(0, len(LINES[low]), SIZE)]
    for place, action in enumerate(ACTIONS):
        if key + code(place, len(ACTIONS)) in records:
            return action
    return ACTIONS[0]


def code(place, count):
    digit = bytes([DIGITS[place % len(DIGITS)]])
    if count <= len(DIGITS):
        return digit
    return code(place // len(DIGITS), -(-count // len(DIGITS))) + digit
"""

BINS = '''

# Where one bin ends and the next begins, for each number in an observation.
EDGES = {edges}


def state_of(observation):
    """The state for a flat list of measurements: act(state_of(observation))."""
    return tuple(sum(edge <= value for edge in edges) for value, edges in zip(observation, EDGES))
'''


def write_policy(subject: Any, file: BinaryIO) -> None:
    q = table_of(subject)
    states, policy, actions = list(q), q.policy(), plain(q.actions)
    example, answer = (states[0], actions[policy[0]]) if states else ("state", actions[0])
    text = HEAD.format(
        name=ascii(q.world.name),
        example=_literal(example),
        answer=_literal(answer),
        actions=_literal(actions),
    )
    parts = _parts_of(states) if len(states) > MOST_SPELLED_OUT else None
    text += _packed(parts, policy, len(actions)) if parts else _spelled_out(states, policy)
    file.write((text + _bins(q, example)).encode())


def _spelled_out(states: list[Any], policy: np.ndarray) -> str:
    entries = (f"    {_literal(state)}: {column},\n" for state, column in zip(states, policy))
    return SPELLED_OUT.format(entries="".join(entries))


def _parts_of(states: list[Any]) -> list[Any] | None:
    """A column for each part, if the states are single values or flat tuples of one length."""
    if tuple not in (kinds := set(map(type, states))):
        return [states]
    if kinds != {tuple} or len(set(map(len, states))) > 1:
        return None
    parts = [[state[place] for state in states] for place in range(len(states[0]))]
    return None if any(tuple in map(type, part) for part in parts) else parts


def _packed(parts: list[Any], policy: np.ndarray, actions: int) -> str:
    known = [tuple(dict.fromkeys(part)) for part in parts]
    codes = []
    for part, values in zip(parts, known):
        places = dict(zip(values, range(len(values))))
        codes += _code(np.fromiter(map(places.__getitem__, part), int), len(values))
    records = np.column_stack([*codes, *_code(policy, actions)])
    size = records.shape[1]
    line = size * RECORDS_PER_LINE  # One long string would take twice its size to compile.
    text = np.sort(records.view(f"S{size}").ravel()).tobytes().decode()
    return PACKED.format(
        parts="(\n" + "".join(f"    {_literal(values)},\n" for values in known) + ")",
        digits=f'b"{DIGITS.tobytes().decode()}"',
        size=size,
        records="".join(f'    b"{text[at : at + line]}",\n' for at in range(0, len(text), line)),
    )


def _code(places: np.ndarray, count: int) -> list[np.ndarray]:
    """As `code` in the file does for one place."""
    higher = _code(places // len(DIGITS), -(-count // len(DIGITS))) if count > len(DIGITS) else []
    return [*higher, DIGITS[places % len(DIGITS)]]


def _bins(q: QTable, example: Any) -> str:
    bins = q.world.options.get("bins")
    if not bins or not isinstance(example, tuple) or [*map(type, example)] != [int] * len(bins):
        return ""
    edges = inner_edges(bins, q.world.options["bounds"])
    return BINS.format(edges="(\n" + "".join(f"    {tuple(each)},\n" for each in edges) + ")")


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else ascii(value)
