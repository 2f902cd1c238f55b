"""Logs each episode for TensorBoard. It needs `pip install tensorboardX tensorboard`.

Watch it with `tensorboard --logdir logs`. PyTorch's SummaryWriter works in the same way.
"""

from tensorboardX import SummaryWriter

import qlearnlab as ql


def log(run):
    writer.add_scalar("reward", run.history.rewards[-1], run.episodes)
    if run.episodes % 50 == 0:
        writer.add_scalar("greedy_reward", ql.measure(run, "greedy_reward"), run.episodes)


with SummaryWriter("logs") as writer:
    run = ql.train("cliff", episodes=500, on_episode=log)
