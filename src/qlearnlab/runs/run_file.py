"""The .qrun file: an uncompressed ZIP of `run.json` and NumPy arrays. It holds no code."""

import json
import zipfile
from typing import Any, BinaryIO

import numpy as np

from qlearnlab.base.arrays import Arrays

FORMAT, VERSION = "qlearnlab run", 2

Folders = dict[str, Arrays]

# The names of an agent's arrays in format 1, and now
_RENAMED = {
    "rng": "memory.rng.state",
    "rng.state": "memory.rng.state",
    "memory.store": "memory.traces",
    "target": "memory.target_parameters",
    "replay.moves": "memory.moves",
    **{f"adam.{name}": f"memory.adam.{name}" for name in ("means", "squares", "updates")},
}


class TooNewError(Exception):
    """A later qlearnlab wrote the file."""


def write(file: BinaryIO, header: dict[str, Any], folders: Folders) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        header = {"format": FORMAT, "version": VERSION, **header}
        archive.writestr("run.json", json.dumps(header, indent=1))
        for folder, arrays in folders.items():
            for name, array in arrays.items():
                with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


def read(file: BinaryIO) -> tuple[dict[str, Any], Folders]:
    """The header and the arrays, as the latest format has them. Nothing in them is checked yet."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        # A run then takes no more memory than the file does on disk.
        stored = all(each.compress_type == zipfile.ZIP_STORED for each in members)
        if not stored or sum(each.file_size for each in members) > file.seek(0, 2):
            raise ValueError("it has been compressed or altered")
        header = json.loads(archive.read("run.json"))
        if header["format"] != FORMAT:
            raise ValueError("its format is another")
        if header["version"] not in range(1, VERSION + 1):
            raise TooNewError(header["version"])
        folders: Folders = {"loop": {}, "states": {}, "agent": {}, "world": {}}
        for member in members:
            if member.filename != "run.json":
                folder, array = member.filename.removesuffix(".npy").split("/")
                with archive.open(member) as data:
                    folders[folder][array] = np.lib.format.read_array(data, allow_pickle=False)
    if header["version"] == 1:
        _upgrade_format_1(header, folders)
    return header, folders


def _upgrade_format_1(header: dict[str, Any], folders: Folders) -> None:
    # It did not note which of a world's arguments it left out, or turned from tuples into lists.
    header["world"] |= {"attributes": None, "spelling": 2 if header["world"]["portable"] else 1}
    header["algorithms"] = {}

    agent = {_RENAMED.get(name, name): array for name, array in folders["agent"].items()}
    agent.pop("memory.nothing", None)
    agent["memory.explored"] = np.array(False)
    for name in {"memory.live", "memory.known", "steps"} & agent.keys():
        agent[f"memory.{name.removeprefix('memory.')}"] = agent.pop(name).reshape(())
    if "memory.decided" in agent:
        action, explores = agent.pop("memory.decided").tolist()
        state = int(folders["loop"]["status"]["state"][0]) if action >= 0 else -1
        agent["memory.next_state"], agent["memory.explored"] = (
            np.array(state),
            np.array(explores != 0),
        )
        agent["memory.next_action"] = np.array(max(action, 0))
    folders["agent"] = agent
