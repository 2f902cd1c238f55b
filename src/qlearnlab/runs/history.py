"""What happened in each episode."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np


class Episode(NamedTuple):
    reward: float
    score: float
    length: int
    epsilon: float
    ending: str


class History:
    """One entry for each finished episode, oldest first."""

    def __init__(self, records: np.ndarray, ending_names: Mapping[int, str]) -> None:
        self.records, self.ending_names = records, ending_names

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, episodes: slice | np.ndarray) -> "History":
        return History(self.records[episodes], self.ending_names)

    def __iter__(self) -> Iterator[Episode]:
        """With these, `pandas.DataFrame(history)` has a row for each episode."""
        columns = self.rewards, self.scores, self.lengths, self.epsilons, self.endings
        return map(Episode, *(column.tolist() for column in columns))

    def __repr__(self) -> str:
        return f"<History of {len(self):,} episodes>"

    @property
    def rewards(self) -> np.ndarray:
        """The total reward, undiscounted."""
        return self.records["reward"]

    @property
    def scores(self) -> np.ndarray:
        """Food in Snake, 1 for reaching a goal, and otherwise the total reward."""
        return self.records["score"]

    @property
    def lengths(self) -> np.ndarray:
        return self.records["length"].astype(np.int64)

    @property
    def epsilons(self) -> np.ndarray:
        return self.records["epsilon"]

    @property
    def last_rows(self) -> np.ndarray:
        """The table's row for the state from which the last action was taken."""
        return self.records["last_state"]

    @property
    def endings(self) -> np.ndarray:
        """How each ended, by name."""
        names = np.empty(256, object)
        names[list(self.ending_names)] = list(self.ending_names.values())
        return names[self.records["ending"]]

    def count_endings(self) -> dict[str, int]:
        """How many ended in each way, commonest first."""
        codes = self.records["ending"]
        counts = {name: int((codes == code).sum()) for code, name in self.ending_names.items()}
        return {name: n for name, n in sorted(counts.items(), key=lambda pair: -pair[1]) if n}
