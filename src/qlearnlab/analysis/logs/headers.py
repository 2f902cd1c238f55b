"""Which of a log's columns holds the state, the action, the reward and so on."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from qlearnlab.errors import InputError, unknown
from qlearnlab.runs.sheets import heading

Roles = dict[str, list[int]]  # The places of each role's columns. Only states may have several.

_STATE = "(?:(?:current|old|prev|previous|last|from)_)?(?:state|s|obs|observation)(?:_before)?"
# Each role's usual names. Its own name wins over the others.
NAMES = {
    "action": "action|a|act|move|action_taken|chosen_action",
    "reward": "reward|r|rew|rwd",
    "terminated": "terminated|terminal|termination|is_terminal|is_terminated|term",
    "truncated": "truncated|truncation|is_truncated|trunc|timeout|time_limit_truncated",
    "done": "done|d|is_done|finished|game_over|end|ended|episode_done|episode_end",
    "episode": "episode|ep|episode_id|episode_number|episode_index|game|trial|trajectory",
    "step": "step|timestep|time_step",
}
ROLES = ("state", "next_state", *NAMES)
HOW_TO_NAME = (
    "Name the columns, as in columns={'state': ['x', 'y'], 'reward': 'points'}, "
    "or --columns state=x+y,reward=points in a command."
)
_NEXT = re.compile(
    r"(?:next_?|new_|to_)(.+)|(.+?)(?:_?next|_?prime|_(?:new|after|t\+1|tp?1|)|['’′])"
)
_PART = re.compile(rf"(?:{_STATE})(?:_|(?=\d))(.+)")  # Such as obs_0 or state_x


def checked_columns(columns: Any) -> dict[str, list[str]]:
    """The user's names for some roles. In a command they are text: state=x+y,reward=points."""
    if isinstance(columns, str):
        pairs = (pair.partition("=") for pair in columns.split(","))
        columns = {role.strip(): names.split("+") for role, _, names in pairs}
    if not isinstance(columns, Mapping | None):
        raise InputError(f"columns must be a dict, not {columns!r:.60}. {HOW_TO_NAME}")
    given = {}
    for role, names in (columns or {}).items():
        if role not in ROLES:
            raise unknown("role for a column", role, ROLES)
        names = names if isinstance(names, list | tuple) else [names]
        given[role] = [str(name) for name in names if name not in (None, "")]
        if len(given[role]) > 1 and role in NAMES:
            raise InputError(f"The {role} must be in one column, not in {names}.")
    return given


def count_known(cells: Sequence[str], given: Mapping[str, list[str]]) -> int:
    """How many of the action and the reward a row names. A header names both."""
    names = set(map(_simple, cells))
    wanted = (
        "|".join(re.escape(_simple(name)) for name in given.get(role, ())) or NAMES[role]
        for role in ("action", "reward")
    )
    return sum(any(_is_one_of(each, name) for name in names) for each in wanted)


def roles_in(header: Sequence[str], given: Mapping[str, list[str]]) -> Roles:
    roles = {role: [_place(name, header) for name in names] for role, names in given.items()}
    free = {at: _simple(cell) for at, cell in enumerate(header) if cell}
    free = {at: name for at, name in free.items() if not any(at in it for it in roles.values())}

    # In r, c, next_r, next_c, the r is a row and no reward.
    later = {at: base for at, name in free.items() if (base := _before_next(name, free.values()))}
    for role in [role for role in NAMES if role not in roles]:
        places = [at for at, name in free.items() if _is_one_of(NAMES[role], name)]
        places = [at for at in places if len(free[at]) > 1 or free[at] not in later.values()]
        roles[role] = _one(role, places, header)
    # A SARSA log has next_action, and that is no part of a state.
    taken = {_simple(header[at]) for role in NAMES for at in roles[role]}
    later = {at: base for at, base in later.items() if base not in taken and "mask" not in base}
    now = {at: name for at, name in free.items() if at not in later and name not in taken}

    if "state" not in roles:
        roles["state"] = _state_among(now, later, header)
    for role in ("state", "action", "reward"):
        if not roles[role]:
            listed = ", ".join(filter(None, header))
            raise InputError(f"none of its columns ({listed:.200}) is the {role}. {HOW_TO_NAME}")
    if "next_state" not in roles:
        roles["next_state"] = _next_among(later, roles["state"], header)
    if not roles["next_state"] and "state" not in given:
        _check_no_next(now, roles, header)
    if len(roles["next_state"]) not in (0, len(roles["state"])):
        raise InputError(f"the state and the next state need as many columns. {HOW_TO_NAME}")
    return {role: places for role, places in roles.items() if places}


def _state_among(now: dict[int, str], later: dict[int, str], header: Sequence[str]) -> list[int]:
    """One column; or else those that are named as parts, or that have a `next_` partner."""
    whole = [at for at, name in now.items() if _is_one_of(_STATE, name)]
    partners = set(map(_part, later.values()))
    parts = [at for at, name in now.items() if _PART.fullmatch(name) or name in partners]
    return _one("state", whole, header) or parts


def _next_among(later: dict[int, str], state: list[int], header: Sequence[str]) -> list[int]:
    parts = [_part(_simple(header[at])) for at in state]
    found = [[at for at in later if _part(later[at]) == part] for part in parts]
    if len(state) == 1 and not any(found):
        found = [[at for at in later if not _part(later[at])]]
    if not any(found) and all(_part(base) for base in later.values()):
        return []
    for at, places in zip(state, found):
        if not places:
            raise InputError(f"the column {header[at]!r} has no next_ column. {HOW_TO_NAME}")
    return [at for places in found for at in _one("next_state", places, header)]


def _check_no_next(now: dict[int, str], roles: Roles, header: Sequence[str]) -> None:
    """In s0, a, r, s1 and in prev_state, a, r, state, the last column may be the next state."""
    wholes = [at for at, name in now.items() if _is_one_of(_STATE, name)]
    first, last = min(wholes + roles["state"]), max(wholes + roles["state"])
    if len(wholes) > 1 or first < roles["action"][0] < last:
        both = f"{header[first]!r} and {header[last]!r}"
        raise InputError(f"{both} may be the state and the next_state. {HOW_TO_NAME}")


def _one(role: str, places: list[int], header: Sequence[str]) -> list[int]:
    places = [at for at in places if _simple(header[at]) == role] or places
    if len(places) > 1 and role not in ("episode", "step"):
        first, second = (header[at] for at in places[:2])
        raise InputError(f"both {first!r} and {second!r} could be the {role}. {HOW_TO_NAME}")
    return places[:1]


def _place(name: str, header: Sequence[str]) -> int:
    for form in (str, _simple):
        if len(places := [at for at, cell in enumerate(header) if form(cell) == form(name)]) == 1:
            return places[0]
    if places:
        raise InputError(f"it has {len(places)} columns called {name!r}.")
    raise unknown("column", name, filter(None, header))


def _simple(cell: str) -> str:
    """So that `nextState`, `Next State (id)` and `next.state` are all `next_state`."""
    cell = re.sub(r"(?<=[a-z])(?=[A-Z])|[.\[\]]| \(.*\)$", " ", cell)
    return heading(cell).removesuffix("_t")


def _is_one_of(names: str, name: str) -> bool:
    return re.fullmatch(f"(?:{names})(?:(?<=...)s)?", name) is not None  # Or its plural


def _before_next(name: str, names: Collection[str]) -> str:
    """`x` for `next_x`, and nothing for a name that is no next one."""
    if (base := re.sub("_?2$", "", name)) != name and base in names:  # As s2, beside s
        return base
    return "".join(match.groups("")) if (match := _NEXT.fullmatch(name)) else ""


def _part(name: str) -> str:
    """`x` for `state_x` and for `x`, and nothing for a whole state."""
    if _is_one_of(_STATE, name):
        return ""
    return match[1] if (match := _PART.fullmatch(name)) else name
