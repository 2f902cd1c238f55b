"""The numbers to export: a plain argmax over them gives the table's own policy."""

import numpy as np

from qlearnlab.runs.spelling import FORBIDDEN
from qlearnlab.values.qtable import QTable

# Spreadsheets keep 15 digits and pandas may read only 13, so a smaller lead can be lost.
CLEAR_LEAD = 1e-10  # As a share of the best value
SMALLEST_LEAD = 1e-300  # Where the best value is 0


def exported_values(q: QTable, for_sheet: bool = False) -> np.ndarray:
    """`q.array`, but lower for actions that argmax could wrongly take: forbidden or tied ones."""
    usable = q.allowed & np.isfinite(q.array)
    forbidden = min(FORBIDDEN, 2 * q.array.min(initial=0, where=usable))
    values = np.where(usable, q.array, forbidden)

    chosen = q.policy()[:, None]
    best = np.take_along_axis(values, chosen, axis=1)
    just_below = best - np.maximum(CLEAR_LEAD * np.abs(best), SMALLEST_LEAD)
    too_high = values > just_below if for_sheet else values >= best
    # Argmax takes the first of equal values, so an exact tie further right can stay.
    can_stay = (values == best) & (np.arange(len(q.actions)) >= chosen)
    return np.where(too_high & ~can_stay, just_below, values)
