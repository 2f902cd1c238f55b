"""Worlds that come with their lesson's or their textbook's own settings."""

from typing import Any

_SNAKE_LESSON = {"episodes": 1000, "alpha": 0.1, "gamma": 0.9, "epsilon": 0.1}

PRESETS: dict[str, dict[str, Any]] = {
    "robot-lesson": {
        "episodes": 500,
        "alpha": 0.2,
        "gamma": 0.9,
        "epsilon_start": 1.0,
        "decay_rate": 0.995,
        "epsilon_min": 0.01,
    },
    "snake-lesson": _SNAKE_LESSON,
    "snake-repaired": _SNAKE_LESSON,
    "cliff": {"episodes": 500, "alpha": 0.5, "gamma": 1.0, "epsilon": 0.1},
    "windy": {"episodes": 500, "alpha": 0.5, "gamma": 1.0, "epsilon": 0.1, "max_steps": 10_000},
    "maze": {"episodes": 50, "alpha": 0.1, "gamma": 0.95, "epsilon": 0.1, "max_steps": 10_000},
    "bias": {"episodes": 300, "alpha": 0.1, "gamma": 1.0, "epsilon": 0.1},
}
