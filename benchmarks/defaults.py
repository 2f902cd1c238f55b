"""How well problems that people bring are learned with no setting but gamma.

python benchmarks/defaults.py written [--stepped] [--seeds 10]
python benchmarks/defaults.py generated [--stepped] [--seeds 10] [--tuning]
"""

import argparse
from pathlib import Path

import generated
import numpy as np

import qlearnlab as ql
from qlearnlab.base.scripts import load_script

TESTS = Path(__file__).parents[1] / "tests"
written = load_script(TESTS / "reading/problems.py")
Battery = load_script(TESTS / "compiled/classes.py").Battery

# The class and its arguments, gamma, and the exact value of random play
FINITE = [
    (written.Pits, {}, 0.99, -22.2),
    (written.Pits, {"slip": 0.2}, 0.99, -22.2),
    (written.LoggedPits, {}, 0.99, -22.2),
    (written.River, {}, 0.99, 0.3),
    (written.Corridor, {}, 0.99, -100.0),
    (written.Shop, {}, 0.99, -178.6),
]


def show(name, figures, target):
    passed = sum(each >= target for each in figures)
    print(f"{name:28} {passed}/{len(figures)} reach {target:g}; the worst is {min(figures):.4g}")


def exact_values(problem, arguments, gamma, seeds, stepped):
    """The best value, and that of each seed's greedy policy."""
    table = ql.world(problem, mode="table", **arguments)
    solution = ql.solve(table, gamma=gamma)
    worlds = (ql.world(problem, **arguments) if stepped else table for _ in seeds)
    runs = (ql.train(world, gamma=gamma, seed=seed) for seed, world in enumerate(worlds))
    return solution.start_value, np.array([solution.policy_value(run) for run in runs])


def written_problems(seeds, stepped):
    for problem, arguments, gamma, at_random in FINITE:
        best, values = exact_values(problem, arguments, gamma, seeds, stepped)
        shares = (values - at_random) / (best - at_random)
        show(f"{problem.__name__} {arguments or ''}", shares, 0.95)
    show("Gambler", exact_values(written.Gambler, {}, 1, seeds, stepped)[1], 0.37)
    for problem, target in ((Battery, 2950), (written.Thermostat, -85)):
        world = ql.world(problem, mode="python" if stepped else "compiled")
        rewards = [ql.train(world, seed=seed).evaluate(200).mean_reward for seed in seeds]
        show(problem.__name__, rewards, target)


def generated_problems(indices, seeds, stepped):
    """A problem passes if nine seeds in ten get 90% of the way from random play to the best."""
    passed = 0
    for each in map(generated.problem, indices):
        world = each.stepped() if stepped else each.world
        shares = np.array([each.share(ql.train(world, gamma=each.gamma, seed=s)) for s in seeds])
        if (shares >= 0.9).mean() >= 0.9:
            passed += 1
        else:
            show(each.name, shares, 0.9)
    print(f"{passed} of {len(indices)} problems pass")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", choices=["written", "generated"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--stepped", action="store_true")
    parser.add_argument("--tuning", action="store_true", help="The half that defaults were fit to")
    given = parser.parse_args()
    if given.problems == "written":
        written_problems(range(given.seeds), given.stepped)
    else:
        indices = generated.TUNING if given.tuning else generated.REPORTING
        generated_problems(indices, range(given.seeds), given.stepped)


if __name__ == "__main__":
    main()
