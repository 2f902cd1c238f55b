"""Q-learning that you can watch, check and trust."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from qlearnlab.errors import InputError
from qlearnlab.worlds.catalog import WORLDS as _WORLDS

if TYPE_CHECKING:
    from qlearnlab.agents.agent import Agent
    from qlearnlab.analysis.diagnosis.checks import diagnose
    from qlearnlab.analysis.exact.solution import solve
    from qlearnlab.analysis.logs.fitting import fit
    from qlearnlab.analysis.measures.meter import measure
    from qlearnlab.analysis.measures.tracking import track
    from qlearnlab.analysis.postmortem import postmortem
    from qlearnlab.analysis.sweeps.folder import load_sweep
    from qlearnlab.analysis.sweeps.results import Sweep
    from qlearnlab.analysis.sweeps.running import sweep
    from qlearnlab.runs.loading import load
    from qlearnlab.runs.run import Run, train
    from qlearnlab.runs.settings import Settings
    from qlearnlab.views.exports import export
    from qlearnlab.views.pictures import plot
    from qlearnlab.views.report import report
    from qlearnlab.worlds.mdp import mdp
    from qlearnlab.worlds.sources import world
    from qlearnlab.worlds.world import World

__version__ = "0.1.0"

# Each name is imported when it is first used, so that `qlearnlab --help` never waits for Numba.
_HOMES = {
    "Agent": "agents.agent",
    "Run": "runs.run",
    "Settings": "runs.settings",
    "Sweep": "analysis.sweeps.results",
    "World": "worlds.world",
    "diagnose": "analysis.diagnosis.checks",
    "export": "views.exports",
    "fit": "analysis.logs.fitting",
    "load": "runs.loading",
    "load_sweep": "analysis.sweeps.folder",
    "mdp": "worlds.mdp",
    "measure": "analysis.measures.meter",
    "plot": "views.pictures",
    "postmortem": "analysis.postmortem",
    "report": "views.report",
    "solve": "analysis.exact.solution",
    "sweep": "analysis.sweeps.running",
    "track": "analysis.measures.tracking",
    "train": "runs.run",
    "world": "worlds.sources",
}
__all__ = [
    "Agent",
    "InputError",
    "Run",
    "Settings",
    "Sweep",
    "World",
    "diagnose",
    "export",
    "fit",
    "load",
    "load_sweep",
    "mdp",
    "measure",
    "plot",
    "postmortem",
    "report",
    "solve",
    "sweep",
    "track",
    "train",
    "world",
]


def __getattr__(name: str) -> Any:
    if name == "lesson":
        return importlib.import_module("qlearnlab.lesson")
    if name not in _HOMES:
        raise AttributeError(f"module 'qlearnlab' has no attribute {name!r}")
    return getattr(importlib.import_module(f"qlearnlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


for _name, _entry in _WORLDS.items():
    if _entry.gymnasium_id and _entry.gymnasium_id not in gymnasium.registry:
        gymnasium.register(
            _entry.gymnasium_id, "qlearnlab.worlds.to_gymnasium:WorldEnv", kwargs={"name": _name}
        )
