"""The settings that learn Snake well."""

from typing import Any

from qlearnlab.worlds.snake.dynamics import Rewards

STEPS_PER_STATE = 150_000
FEWEST_STEPS, MOST_STEPS = 1_000_000, 30_000_000
HUGE = 10**7  # With more states than this, most are met once, and the table grows at every step.
SLOW_STEPS = 2_000_000  # For such a table, and for the user's own functions
TILE_STEPS = 30_000_000
LARGE_BOARD = 1200  # In cells. On a larger one, flood fills make each step slow.


def for_table(states: int | None, cells: int) -> dict[str, Any]:
    """`states` is None if the user's own functions are called at each step."""
    return {
        "steps": _budget(states, cells),
        "gamma": 0.93,
        "alpha": 0.2,
        "alpha_decay": "visits",
        "alpha_min": 0.0005,
        "epsilon_start": 0.1,
        "epsilon_min": 0.000001,  # One random move can end a game of 15,000 steps.
    }


def for_tiles(patches: int, is_compiled: bool) -> dict[str, Any]:
    return {
        "tilings": patches,
        "steps": TILE_STEPS if is_compiled else SLOW_STEPS,
        "gamma": 0.997,  # A trap may close a hundred moves before it kills.
        "alpha": 0.3,
        "alpha_min": 0.03,
        "epsilon_start": 0.003,
        "epsilon_min": 0.00001,
    }


def for_network(rewards: Rewards | None) -> dict[str, Any]:
    """Steps are cheap and games are alike, so take many steps and update less often.

    `rewards` is None if the user's own function gives them.
    """
    food, death = (abs(rewards.food), abs(rewards.death)) if rewards else (0, 0)
    unit = min(5 * food, max(food, death) / 2)
    settings = {
        "steps": 1_200_000,
        "gamma": 0.98,
        "alpha": 0.001,
        "alpha_min": 0.00005,
        "epsilon_start": 0.1,
        "epsilon_min": 0.001,
        "hidden_layers": (128, 64),
        "replay_size": 400_000,
        "train_every": 8,
        "target_every": 500,
        "reward_unit": unit if unit >= 1e-9 else 1.0,
        "validate_every": 100_000,
        "validation_episodes": 200,
    }
    if death > 10 * food:  # Clip such large errors, or the snake learns only to avoid risk.
        settings["huber_delta"] = max(0.1, 20 * food / death)
    return settings


def _budget(states: int | None, cells: int) -> int:
    if states is None or states > HUGE:
        return SLOW_STEPS
    most = MOST_STEPS * LARGE_BOARD // max(LARGE_BOARD, cells)
    return max(FEWEST_STEPS, min(STEPS_PER_STATE * states, most))
