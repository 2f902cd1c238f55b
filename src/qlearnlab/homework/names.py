"""What students call things. Names say only how to call their code, never whether it is right."""

import functools
import re
from types import CodeType

_STATE = r"(s|st|state|obs|observation)"
_EPSILON = r"(eps|epsilon|ε|explor(e|ation)(rate|prob|probability)?)"
_FIRST, _LAST = r"(start|starting|initial|init|max|0)", r"(min|minimum|final|end|floor)"
# Matched against a whole name, in lower case and without underscores. The first match counts.
_ROLES = {
    "table": r"q|q?table|q(s|sa|tab|val|vals|values?|dict|matrix|func|function)|(action)?values",
    "state": rf"(old|cur|curr|current|prev|previous|last)?{_STATE}(old|0|t|key|idx|index)?",
    "next_state": rf"(next|new|nxt|n){_STATE}(key|idx|index)?|{_STATE}(next|new|prime|p|1|2|tp1)",
    "action": r"(old|cur|current|prev|last)?(a|act|action)(t|idx|index|taken)?",
    "next_action": r"(next|new)(a|action)|(a|action)(next|prime|2)",
    "reward": r"r|rt|rew|rwd|reward",
    "done": r"(is)?(done|term|terminal|terminated|died|dead|gameover|ended|finished)",
    "truncated": r"(is)?trunc(ated)?",
    "transition": r"transition|experience",
    "alpha": r"alpha|α|lr|eta|learn(ing)?rate|stepsize",
    "gamma": r"gamma|γ|discount(ing)?(factor|rate)?|rewarddecay",
    "epsilon": rf"(cur|current)?{_EPSILON}(greedy)?",
    "first_epsilon": rf"{_FIRST}({_EPSILON}|e)|{_EPSILON}{_FIRST}",
    "floor": rf"{_LAST}({_EPSILON}|e)|{_EPSILON}{_LAST}|floor",
    "decay": rf"{_EPSILON}?(decay|dec)(rate|factor|e|{_EPSILON})?",
    "episodes": r"(n|num|max|total)?episodes",
    "episode": r"episode|ep",
    "max_steps": r"max(episode)?steps(perepisode)?",
    "env": r"env|environment",
    "agent": r"agent|learner",
    "action_space": r"actionspace",
    "state_space": rf"{_STATE}space",
    "actions": r"(all|valid|legal|possible|available|next)?actions|actions?list|moves|directions",
    "n_actions": r"(n|num|nb)(a|actions?)|actions?(space)?(size|dim|count|n)",
    "n_states": rf"(n|num|nb){_STATE}s?|{_STATE}s?(space)?(size|dim|count|n)",
    "rng": r"rng",
    "seed": r"seed",
}
# A function's job, by its name. Of several for one job, the earlier pattern wins.
_JOBS = {
    "update": (
        r"updateq(table|values?)?|q(learning)?update",
        r"update|learn",
        r".*(update|learn).*",
    ),
    "choice": (
        r"(choose|select|get|pick|sample)(next)?action|choose|act",
        r".*(epsilon|eps|e)greedy.*|policy|action|takeaction|.*(choose|select).*",
    ),
    "episode": (r"(run|play|train)(one)?episode",),
    "train": (r"train(agent|ing)?|qlearning",),
    "decay": (rf".*(decay|update|adjust|reduce|anneal){_EPSILON}|{_EPSILON}?decay", r"endepisode"),
}
_STEP = ("state", "action", "reward", "next_state")
# The lessons' orders, for arguments whose names say nothing. The last is optional.
_ORDERS = {
    "update": [(*_STEP, "done"), ("table", *_STEP, "alpha", "gamma", "done")],
    "choice": [("state",), ("table", "state", "epsilon")],
    "episode": [("env", "table", "alpha", "gamma", "epsilon", "max_steps")],
    "train": [
        ("env", "episodes", "alpha", "gamma", "first_epsilon", "decay", "floor", "max_steps")
    ],
}


def _bare(name: str) -> str:
    return name.lower().replace("_", "")


@functools.cache
def role_of(name: str) -> str | None:
    if name.endswith("_") and role_of(name[:-1]) == "state":  # s_ stands for s'.
        return "next_state"
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, _bare(name))), None)


def arguments_of(code: CodeType) -> list[str]:
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return [name for name in names if name not in ("self", "cls")]


@functools.cache
def roles_in(code: CodeType, job: str) -> dict[str, str | None]:
    """Each argument's role: by its name, or by its place if the rest are in the lesson's order."""
    names = arguments_of(code)
    roles = [role_of(name) for name in names]
    for order in _ORDERS.get(job, ()):
        fits = all(role in (None, usual) for role, usual in zip(roles, order))
        if fits and len(order) - len(names) in (0, 1):
            return dict(zip(names, order))
    return dict(zip(names, roles))


@functools.cache
def job_of(name: str, code: CodeType) -> tuple[str, int] | None:
    """What a function is for, and how far down the list of that job's names it is."""
    for job, patterns in _JOBS.items():
        roles = set(roles_in(code, job).values())
        if job == "update" and not ({"reward", "next_state"} <= roles or "transition" in roles):
            continue
        if job == "choice" and "state" not in roles:
            continue
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, _bare(name)):
                return job, rank
    if set(_STEP) <= set(map(role_of, arguments_of(code))):
        return "update", len(_JOBS["update"])
    return None
