"""The greedy policy as a Python file that imports nothing, and so runs on MicroPython too."""

import math
from typing import Any, BinaryIO

import numpy as np

from qlearnlab.errors import InputError
from qlearnlab.values.qtable import QTable
from qlearnlab.views.subjects import has_learned_choice, table_of
from qlearnlab.worlds.plain import OBJECT, atoms, plain
from qlearnlab.worlds.python.bins import inner_edges

MOST_SPELLED_OUT = 500  # A longer dict would not fit in a small board's memory.
RECORDS_PER_LINE = 100
DIGITS = np.array([code for code in range(35, 127) if chr(code) != "\\"], np.uint8)  # No " or \

HEAD = """\
# The greedy policy for {name}, from qlearnlab. It imports nothing, and runs on MicroPython.
#
#     from policy import act
#     action = act(state)
#
# A state that the table lacks gets the first action.
{unlearned}
ACTIONS = {actions}


def plain(state):
    # As numbers and text in nested tuples
    if hasattr(state, "_value_"):  # An enum
        return plain(state._value_) if isinstance(state, (int, str)) else str(state)
    if hasattr(state, "tolist"):
        return plain(state.tolist())
    if hasattr(state, "__dataclass_fields__"):
        fields = state.__dataclass_fields__.values()
        names = [f.name for f in fields if f.compare and f._field_type.name == "_FIELD"]
        return {class_name}tuple(plain(getattr(state, name)) for name in names)
    if hasattr(state, "items") or isinstance(state, (set, frozenset)):
        parts = state.items() if hasattr(state, "items") else state
        return tuple(sorted(map(plain, parts), key=repr))
    if isinstance(state, (list, tuple)) or hasattr(state, "popleft"):
        return tuple(map(plain, state))
    if isinstance(state, bytes):
        return repr(state)
    if state is None or isinstance(state, (int, float, str)):
        return state if state == state else "nan"
    raise TypeError("This policy does not know states of " + str(type(state)))
"""

FLAT = """

def flat(state):
    return sum(map(flat, state), ()) if isinstance(state, tuple) else (state,)
"""

BINS = """

# For each number in an observation, where one bin ends and the next begins
EDGES = {edges}


class Bins(tuple):
    pass


def state_of(observation):
    if isinstance(observation, Bins):
        return observation
    pairs = zip(flat(plain(observation)), EDGES)
    return Bins(x if edges is None else sum(edge <= x for edge in edges) for x, edges in pairs)
"""

SPELLED_OUT = """

# For each state, the place of its action in ACTIONS.
POLICY = {{
{entries}}}


def act(state):
    return ACTIONS[POLICY.get({key}, 0)]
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
    state = {key}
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


def write_policy(subject: Any, file: BinaryIO) -> None:
    q = table_of(subject)
    states, policy, actions = list(q), q.policy(), q.world.plain(q.actions)
    flat = [tuple(atoms(state)) for state in states]
    _check_recognisable(q, flat)
    class_name = "(type(state).__name__,) + " * (q.world.plain is plain)
    known = has_learned_choice(q)
    untried = f"# In {(~known).sum():,} of {len(q):,} states, the action was not learned.\n"
    text = HEAD.format(
        name=ascii(q.world.name),
        unlearned="" if known.all() else untried,
        actions=_literal(actions),
        class_name=class_name,
    )

    # Flat states can be packed. They also match an array of any shape, as Gymnasium's spaces do.
    is_flat = len(set(map(len, flat))) == 1 and len(set(flat)) == len(flat) and len(flat[0]) > 0
    key = "plain(state)"
    if edges := _edges(q):
        lines = "".join(f"    {each and tuple(each)},\n" for each in edges)
        text, key = text + FLAT + BINS.format(edges=f"(\n{lines})"), "tuple(state_of(state))"
    elif is_flat:
        text, key = text + FLAT, "flat(plain(state))"
    if key != "plain(state)":
        states = flat
    if is_flat and len(states) > MOST_SPELLED_OUT:
        text += _packed(list(zip(*states)), policy, len(actions), key)
    else:
        entries = (
            f"    {_literal(state)}: {column},{'' if is_known else '  # Not learned'}\n"
            for state, column, is_known in zip(states, policy, known)
        )
        text += SPELLED_OUT.format(entries="".join(entries), key=key)
    file.write(text.encode())


def _check_recognisable(q: QTable, flat: list[tuple[Any, ...]]) -> None:
    for atom in {atom for state in flat for atom in state if isinstance(atom, str)}:
        if atom.endswith(OBJECT) and atom.removesuffix(OBJECT).isidentifier():
            raise InputError(
                f"A policy file cannot recognise a {atom}. Make the states of {q.world.name} from "
                "numbers, text, containers, arrays, enums or dataclasses; or use run.act."
            )


def _edges(q: QTable) -> Any:
    """For each part of a flat state, the edges of its bins, or None. Empty if there are no bins."""
    if not (bins := q.world.options.get("bins")):
        return ()
    if sensing := getattr(q.world, "sensing", None):
        return sensing.edges
    if len(q) and [*map(type, q.states[0])] != [int] * len(bins):
        raise InputError("To export this policy, open its run with its world.")
    return inner_edges(bins, q.world.options["bounds"])


def _packed(parts: list[Any], policy: np.ndarray, actions: int, key: str) -> str:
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
        key=key,
        records="".join(f'    b"{text[at : at + line]}",\n' for at in range(0, len(text), line)),
    )


def _code(places: np.ndarray, count: int) -> list[np.ndarray]:
    """As `code` in the file does for one place."""
    higher = _code(places // len(DIGITS), -(-count // len(DIGITS))) if count > len(DIGITS) else []
    return [*higher, DIGITS[places % len(DIGITS)]]


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else ascii(value)
