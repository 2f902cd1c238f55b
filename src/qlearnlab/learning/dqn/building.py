"""Making the agents' arrays, within the memory limit."""

import numpy as np

from qlearnlab.base.rng import stream
from qlearnlab.errors import InputError
from qlearnlab.learning.dqn.adam import new_adam
from qlearnlab.learning.dqn.agent import DQN, EXAMPLE, Batch, NetworkPlayer, Plan
from qlearnlab.learning.dqn.network import (
    Network,
    copy_of,
    count_parameters,
    new_network,
    new_signals,
    randomize,
)
from qlearnlab.learning.dqn.replay import bytes_per_slot, new_replay
from qlearnlab.learning.settings import Settings
from qlearnlab.worlds.features.reading import Features


def new_agent(features: Features, settings: Settings) -> DQN:
    _check_memory(features, settings)
    online = new_network(features.inputs, _widths(features, settings))
    randomize(online, np.random.default_rng(stream(settings.seed, "weights").state))
    actions = len(features.world.actions)
    return DQN(
        online=online,
        target=copy_of(online),
        adam=new_adam(online.parameters),
        replay=new_replay(settings.replay_size, features.new_reading(), actions),
        plan=_plan(settings),
        rng=stream(settings.seed, "agent"),
        steps=np.zeros(1, np.int64),
        batch=_batch(online, features, settings),
        outputs=new_signals(online, 1),
    )


def replanned(agent: DQN, features: Features, settings: Settings) -> DQN:
    """The same networks and memories, with other settings."""
    _check_memory(features, settings)
    return agent._replace(plan=_plan(settings), batch=_batch(agent.online, features, settings))


def new_player(network: Network, features: Features) -> NetworkPlayer:
    forbidden = np.zeros(len(features.world.actions), bool)
    return NetworkPlayer(network, features.new_reading()[None], forbidden, new_signals(network, 1))


def _widths(features: Features, settings: Settings) -> tuple[int, ...]:
    return *settings.hidden_layers, len(features.world.actions) + 1


def _plan(settings: Settings) -> Plan:
    return Plan(*(getattr(settings, name) for name in Plan._fields))


def _batch(network: Network, features: Features, settings: Settings) -> Batch:
    size = settings.batch_size
    examples, readings = np.zeros(size, EXAMPLE), np.tile(features.new_reading(), (size, 1))
    outputs, next_outputs, slopes = (new_signals(network, size) for _ in range(3))
    gradient = copy_of(network)
    return Batch(examples, readings, readings.copy(), outputs, next_outputs, slopes, gradient)


def _check_memory(features: Features, settings: Settings) -> None:
    reading, widths = features.new_reading(), _widths(features, settings)
    example = EXAMPLE.itemsize + 2 * reading.nbytes + 3 * 4 * sum(widths)
    sizes = {
        # Online, target and kept, the gradient, and Adam's two averages
        "hidden_layers": 6 * 4 * count_parameters(features.inputs, widths),
        "replay_size": settings.replay_size * bytes_per_slot(reading, len(features.world.actions)),
        "batch_size": settings.batch_size * example,
    }
    if (megabytes := sum(sizes.values()) / 10**6) > settings.memory_limit:
        raise InputError(
            f"DQN would take {megabytes:,.0f} MB, and memory_limit is {settings.memory_limit:,}. "
            f"Lower {max(sizes, key=sizes.__getitem__)}, or raise memory_limit."
        )
