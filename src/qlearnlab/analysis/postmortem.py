"""After a run: how its games end, which states it dies from, and how much of its table it used."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from qlearnlab.runs.evaluation import Evaluation
from qlearnlab.runs.run import Run

FATAL = ("wall", "body", "collision", "hole")


@dataclass(frozen=True)
class Death:
    state: Any  # From which the last move was made; None for those that training never met
    words: str
    games: int


@dataclass(frozen=True)
class Postmortem:
    endings: dict[str, int]
    deaths: list[Death]  # Commonest first
    visited: int  # The states in which training took an action
    possible: int | None  # How many states the sensors can give, if that is known


def postmortem(run: Run, evaluation: Evaluation | None = None) -> Postmortem:
    """Of a table's greedy games: 100 fresh ones, or an evaluation of the run as it is now."""
    q, games = run.q, (evaluation or run.evaluate()).history
    rows = Counter(games.last_rows[np.isin(games.endings, FATAL)].tolist())
    deaths = [
        Death(q.states[row], run.world.describe(q.states[row]), count)
        if row < len(q)
        else Death(None, "a state that training never met", count)
        for row, count in rows.most_common()
    ]
    visited = int(q.visits.any(axis=1).sum())
    return Postmortem(games.count_endings(), deaths, visited, run.world.size)
