"""Writing a file so that a crash leaves the old one or the new one, never half of either."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from qlearnlab.errors import InputError

PathLike = str | os.PathLike[str]


def typed_path(path: PathLike) -> Path:
    """With ~ for the home folder. `Path.expanduser` would fail on a name such as ~old.qrun."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextlib.contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once it is whole."""
    target = typed_path(path).resolve()
    with _draft_of(target) as draft:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def check_writable(path: PathLike, overwrite: bool = True) -> None:
    """Refuse now, before the work is done, a path that `atomic_write` would fail on."""
    target = typed_path(path).resolve()
    with _draft_of(target) as draft:
        if target.exists() and not overwrite:
            raise InputError(f"{path} already exists. Choose another name, or add --force.")
        draft.touch()


@contextlib.contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    draft = target.parent / f".{secrets.token_hex(4)}.part"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {target}: it is a folder or a device, not a file.")
        yield draft
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
