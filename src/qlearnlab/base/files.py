"""Writing a file so that a crash leaves the old one or the new one, never half of either.

While a file is written, two hidden ones stand beside it: a lock, and the draft that will replace
it. If the process is killed, the next one that writes in that folder removes them.
"""

import contextlib
import functools
import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from qlearnlab.errors import InputError

PathLike = str | os.PathLike[str]

WAIT_SECONDS = 3.0  # For another program to let go of a file


class WriteError(InputError):
    """The system refused to write a file."""


class FileInUseError(InputError):
    """Another run is being saved under this name."""


def typed_path(path: PathLike) -> Path:
    """With ~ for the home folder. `Path.expanduser` would fail on a name such as ~old.qrun."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"A file's path must be text or a Path, not {path!r:.60}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextlib.contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once it is whole."""
    target = typed_path(path).resolve()
    with _locked(target, WAIT_SECONDS) as draft, _naming_failures(target):
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)


@contextlib.contextmanager
def reserved(path: PathLike, overwrite: bool = True) -> Iterator[None]:
    """Keep a name for this thread alone. One that cannot be written is refused now."""
    target = typed_path(path).resolve()
    with _locked(target, 0) as draft:
        with _naming_failures(target):
            if target.exists() and not overwrite:
                raise InputError(f"{path} already exists. Choose another name, or add --force.")
            draft.touch()
            draft.unlink()
        yield


def check_writable(path: PathLike, overwrite: bool = True) -> None:
    """Refuse now, before the work is done, a path that `atomic_write` would fail on."""
    with reserved(path, overwrite):
        pass


@contextlib.contextmanager
def _locked(target: Path, seconds: float) -> Iterator[Path]:
    """Yields the path of the target's draft."""
    with _naming_failures(target):
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {target}: it is a folder or a device, not a file.")
        target.parent.stat()  # filelock would make a missing folder.
    _remove_leftovers(target.parent)
    name = hashlib.blake2b(os.fsencode(target.name.casefold()), digest_size=8).hexdigest()
    lock = target.with_name(f".qlearnlab-{name}.lock")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(_holding(lock, seconds))
        except Timeout:
            raise FileInUseError(
                f"Another run is being saved to {target}. Wait for it, or choose another name."
            ) from None
        yield lock.with_suffix(".part")


@contextlib.contextmanager
def _holding(path: Path, seconds: float) -> Iterator[None]:
    """A thread may take its own lock again. The system frees the lock of a killed process."""
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        raise
    except (OSError, NotImplementedError):  # Some network drives have no locks, but can be written.
        pass
    try:
        yield
    finally:
        for each in [path.with_suffix(".part"), *[path] * (lock.lock_counter <= 1)]:
            with contextlib.suppress(OSError):
                each.unlink()
        lock.release()


@functools.cache
def _remove_leftovers(folder: Path) -> None:
    for lock in folder.glob(".qlearnlab-*.lock"):
        with contextlib.suppress(Timeout), _holding(lock, 0):
            pass


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while a virus scanner or a sync client has either file open."""
    give_up = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            draft.replace(target)
            return
        except PermissionError:
            if time.monotonic() > give_up:
                raise
            time.sleep(0.05)


@contextlib.contextmanager
def _naming_failures(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"Cannot write {target}: {error.strerror or error}.") from error
