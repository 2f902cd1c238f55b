"""Saving a run now and then while it trains."""

import contextlib
import logging
import time
from collections.abc import Callable

from qlearnlab.base.files import PathLike, WriteError, reserved

CHECKPOINT_SECONDS = 10


class Checkpoints:
    """Nothing is saved without a path, or in the first `save_after` seconds."""

    def __init__(
        self, path: PathLike | None, save: Callable[[PathLike], None], save_after: float
    ) -> None:
        self.path, self._save = path, save
        self._worth_saving = time.monotonic() + save_after
        self._next = max(self._worth_saving, time.monotonic() + CHECKPOINT_SECONDS)

    def reserved(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext() if self.path is None else reserved(self.path)

    @property
    def is_due(self) -> bool:
        return self.path is not None and time.monotonic() > self._next

    def save(self) -> None:
        """A failure does not stop training. A slow save is done less often."""
        began = time.monotonic()
        try:
            self.save_last(is_cut_short=True)
        except WriteError as error:
            logging.getLogger("qlearnlab").warning("%s Training goes on.", error)
        ended = time.monotonic()
        self._next = ended + max(CHECKPOINT_SECONDS, 20 * (ended - began))

    def save_last(self, is_cut_short: bool) -> None:
        if self.path is not None and (is_cut_short or time.monotonic() >= self._worth_saving):
            self._save(self.path)
