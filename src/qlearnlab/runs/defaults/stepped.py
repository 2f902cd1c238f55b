"""Defaults for worlds that can only be stepped, and so tell little about themselves."""

from collections.abc import Mapping
from typing import Any

from qlearnlab.worlds.world import World


def for_stepped(world: World, given: Mapping[str, Any]) -> dict[str, Any]:
    return {"steps": 500_000, "alpha": 1.0, "alpha_decay": "visits", "epsilon": 0.1}
