"""Defaults for learning the values of a policy that is given."""

from collections.abc import Mapping
from typing import Any

FEWEST_STEPS = 1_000_000


def for_prediction(usual: Mapping[str, Any]) -> dict[str, Any]:
    """Nothing needs to be found, so there is no optimism. Each value becomes an average."""
    problem = {name: usual[name] for name in ("gamma", "max_steps") if name in usual}
    steps = max(FEWEST_STEPS, usual.get("steps", 0))
    return problem | {"steps": steps, "alpha": 1.0, "alpha_decay": "visits"}
