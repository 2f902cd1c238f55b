"""JSON that any program can read. Python alone writes NaN and Infinity."""

import json
from typing import Any


def strict_json(value: Any, **style: Any) -> str:
    """`json.dumps`, with null for NaN and infinity."""
    try:
        return json.dumps(value, allow_nan=False, **style)
    except ValueError:
        nulled = json.loads(json.dumps(value, **style), parse_constant=lambda _: None)
        return json.dumps(nulled, **style)
