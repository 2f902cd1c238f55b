"""A Q-table as CSV, JSON or .npy. `ql.load` reads each of them back."""

import itertools
import json
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np

from qlearnlab.runs.spelling import spell
from qlearnlab.values.qtable import QTable
from qlearnlab.views.exports.records import as_text, listed, write_rows
from qlearnlab.views.exports.values import exported_values
from qlearnlab.views.subjects import gamma_of, table_of, unlearned, visits_of
from qlearnlab.worlds.plain import plain
from qlearnlab.worlds.world import World


def write_csv(subject: Any, file: BinaryIO) -> None:
    columns = columns_of(table_of(subject))
    write_rows(file, list(columns), zip(*columns.values()))


def write_json(subject: Any, file: BinaryIO) -> None:
    q = table_of(subject)
    world = {"name": q.world.name, "options": q.world.options, "portable": q.world.portable}
    fields = {
        "world": world,
        "gamma": gamma_of(subject),
        "initial_q": q.initial,
        "actions": plain(q.actions),
        "states": list(q),
        "array": exported_values(q).tolist(),
        "untried": unlearned(q).tolist(),
    }
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
    file.write(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def write_npy(subject: Any, file: BinaryIO) -> None:
    q = table_of(subject)
    np.save(file, exported_values(q), allow_pickle=False)
    if len(q) != q.world.size:
        # Its rows are in the order in which they were met. `np.load` stops before this list.
        np.save(file, q.states.listed()["listing"], allow_pickle=False)
        if not q.world.has_masks:
            np.save(file, False)  # So that `ql.load` plays it without masks too


def columns_of(q: QTable) -> dict[str, Iterable[Any]]:
    """The table as a spreadsheet shows it: the state first, and then a column for each action."""
    actions = [spell(plain(action)) for action in q.actions]
    columns: dict[str, Iterable[Any]] = {"state": map(spell, q)}
    columns |= dict(zip(actions, map(listed, exported_values(q, for_sheet=True).T)))
    columns["best_action"] = map(actions.__getitem__, listed(q.policy()))
    if (visits := visits_of(q)) is not None:
        columns["visits"] = listed(visits)
    if (untried := unlearned(q)).any():
        lists = ("; ".join(itertools.compress(actions, row)) for row in listed(untried))
        columns["untried"] = map(as_text, lists)
    if type(q.world).describe is not World.describe:
        columns["description"] = map(as_text, map(q.world.describe, q))
    return columns
