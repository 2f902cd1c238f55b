"""Figure 4.3: value iteration on the gambler's problem, and the smallest optimal stakes."""

import matplotlib.pyplot as plt
from problems import Gambler

import qlearnlab as ql

solution, capitals = ql.solve(Gambler, gamma=1), range(1, 100)
sweeps = list(solution.value_iteration(in_place=True))
stakes = [min(solution.best_actions(capital)) for capital in capitals]

figure, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 7), layout="constrained")
for sweep in [*sweeps[1:4], sweeps[-1]]:
    top.plot(capitals, [sweep.v[each] for each in capitals], label=f"sweep {sweep.number}")
top.set(ylabel="value: the chance of reaching 100")
top.legend()
bottom.bar(capitals, stakes)
bottom.set(xlabel="capital", ylabel="stake")
figure.savefig("figure-4-3.png")
