"""How many bins each continuous dimension gets, and over what range."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from qlearnlab.base.declared import Whole
from qlearnlab.errors import InputError

USUAL_CELLS = 4096
STEPPED_CELLS = 1500  # For bins that were not asked for, where steps are slow
FEWEST_BINS, MOST_BINS = 3, 64  # By default
UNBOUNDED = 1e6  # Many environments write float32's largest number for "no limit".


def choose_bins(given: Sequence[Any] | None, dimensions: int) -> list[int]:
    if given is None:
        return [_usual_count(USUAL_CELLS, dimensions)] * dimensions
    if len(given) not in (1, dimensions):
        raise InputError(
            f"bins has {len(given)} numbers, but the observation has {dimensions} dimensions. "
            "Give one number, or one for each."
        )
    return [Whole(1, 10_000).check("bins", count) for count in given] * (dimensions // len(given))


def check_bounds(given: Any, dimensions: int) -> list[list[float]]:
    wanted = f"bounds must be a (low, high) pair for each of the {dimensions} dimensions"
    try:
        bounds = np.array(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{wanted}, not {given!r:.80}.") from None
    if bounds.shape not in ((2,), (dimensions, 2)):
        raise InputError(f"{wanted}, not {given!r:.80}.")
    if not np.isfinite(bounds).all() or (bounds[..., 0] >= bounds[..., 1]).any():
        raise InputError(f"{wanted}, finite and with low below high, not {given!r:.80}.")
    return np.broadcast_to(bounds, (dimensions, 2)).tolist()


def choose_bounds(declared: np.ndarray, seen: np.ndarray) -> list[list[float]]:
    """The declared (low, high) pairs; where one is missing, a little past what was seen."""
    low, high = seen.min(axis=0), seen.max(axis=0)
    margin = np.where(high > low, (high - low) / 10, 1)
    sampled = np.stack([low - margin, high + margin], axis=1)
    declared = np.where(np.abs(declared) >= UNBOUNDED, sampled, declared)
    return [[float(f"{limit:.7g}") for limit in pair] for pair in declared]


def bins_for_sample(observations: list[Any], cells: float = USUAL_CELLS) -> dict[str, Any]:
    """`bins` and `bounds` for states that hold a continuous number. For others, nothing.

    Beside it, a number with a few evenly spaced values gets a bin for each.
    """
    try:
        seen = np.array([np.ravel(each) for each in observations if each is not None])
    except ValueError:
        return {}
    if seen.dtype.kind != "f" or not np.isfinite(seen).all():
        return {}
    values = [np.unique(column) for column in seen.T]
    repeating = max(MOST_BINS, len(seen) // 10)  # No more values than this may be all there are.
    if not any(len(each) > repeating and (each % 1).any() for each in values):
        return {}
    counts = [len(each) if _are_evenly_spaced(each) else 0 for each in values]
    cells /= math.prod(filter(None, counts))
    shared = _usual_count(cells, counts.count(0))
    bounds = choose_bounds(np.full((len(values), 2), np.inf), seen.astype(float))
    for at, each in enumerate(values):
        if counts[at]:
            half = float(each[1] - each[0]) / 2
            bounds[at] = [float(each[0]) - half, float(each[-1]) + half]
    return {"bins": [count or shared for count in counts], "bounds": bounds}


def _are_evenly_spaced(values: np.ndarray) -> bool:
    return 1 < len(values) <= MOST_BINS and np.allclose(np.diff(values), values[1] - values[0])


def _usual_count(cells: float, dimensions: int) -> int:
    return min(MOST_BINS, max(FEWEST_BINS, round(cells ** (1 / dimensions))))


def inner_edges(bins: list[int], bounds: list[list[float]]) -> list[list[float]]:
    """The outer bins reach to infinity, so no observation falls outside."""
    return [np.linspace(*pair, count + 1)[1:-1].tolist() for count, pair in zip(bins, bounds)]  # type: ignore[call-overload]
