"""Figure 4.1: the random policy's values, sweep by sweep, and the moves that are greedy."""

import matplotlib.pyplot as plt
from problems import SmallGridworld

import qlearnlab as ql

sweeps = list(ql.solve(SmallGridworld, gamma=1).policy_evaluation("random"))
figure, panels = plt.subplots(2, 3, figsize=(10, 7), layout="constrained")
for axes, sweep in zip(panels.flat, [*sweeps[:4], sweeps[10], sweeps[-1]]):
    values = [[sweep.v[row, column] for column in range(4)] for row in range(4)]
    axes.imshow(values, "Blues_r", vmin=-50, vmax=0)
    axes.set(title=f"k = {sweep.number}", xticks=[], yticks=[])
    for (row, column), value in sweep.v.items():
        q = [] if row == column in (0, 3) else list(sweep.q[row, column].values())
        arrows = "".join(arrow for arrow, each in zip("↑→↓←", q) if each > max(q) - 1e-6)
        axes.text(column, row, f"{value:.1f}\n{arrows}", ha="center", va="center", size=12)
figure.savefig("figure-4-1.png")
