"""The colours of a Q-table, the same in every view: blue above zero, and orange below."""

import numpy as np

LOW, MIDDLE, HIGH = (230, 120, 40), (245, 245, 245), (70, 140, 230)  # Colour-blind safe
STEPS = 20  # On each side of zero

_LEVELS = np.arange(-STEPS, STEPS + 1)
_MIXES = [np.interp(_LEVELS, (-STEPS, 0, STEPS), channel) for channel in zip(LOW, MIDDLE, HIGH)]
SHADES = ["#{:02x}{:02x}{:02x}".format(*map(round, colour)) for colour in zip(*_MIXES)]


def scale_of(values: np.ndarray) -> float:
    return float(np.abs(values).max(initial=0, where=np.isfinite(values))) or 1.0


def shades_of(values: np.ndarray) -> np.ndarray:
    """Each value's place in SHADES. The square root keeps small ones visible beside a large one."""
    shares = np.clip(np.nan_to_num(values / scale_of(values)), -1, 1)
    return STEPS + np.round(STEPS * signed_power(shares, 0.5)).astype(int)


def signed_power(values: np.ndarray, power: float) -> np.ndarray:
    return np.sign(values) * np.abs(values) ** power
