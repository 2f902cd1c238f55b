"""The robot, basic Snake and plain classes beside a classroom loop; start-up time; memory."""

import tempfile

import classroom
from measure import command, median_seconds, peak_megabytes, show, timed

import qlearnlab as ql

SETTINGS = {"alpha": 0.1, "gamma": 0.9, "epsilon": 0.1, "max_steps": 200}
BASIC_SNAKE = ql.world("snake", sensors=["danger", "food"])


def speeds():
    contests = [
        ("robot", "robot", classroom.Robot(), 20_000_000),
        ("snake: danger, food", BASIC_SNAKE, classroom.Snake(), 20_000_000),
        ("plain class: robot", classroom.Robot(), classroom.Robot(), 500_000),
        ("plain class: corridor", classroom.Corridor(), classroom.Corridor(), 500_000),
    ]
    for name, world, env, steps in contests:
        yield name, *speed(world, env, steps)


def speed(world, env, steps):
    ql.train(world, steps=1)
    ours = steps / median_seconds(lambda: ql.train(world, steps=steps, **SETTINGS))
    theirs = 300_000 / median_seconds(lambda: classroom.dict_loop(env, 300_000, **SETTINGS))
    return ours / 1e6, theirs / 1e6, ours / theirs


def learning():
    routes = [ql.train("robot", seed=seed).evaluate(1) for seed in range(100)]
    shortest = sum(route.mean_length == 14 and route.mean_score == 1 for route in routes)
    yield "robot: seeds of 100 that take the 14-step route", shortest

    for name, world in [
        ("danger, food", BASIC_SNAKE),
        ("snake-lesson",) * 2,
        ("snake-repaired",) * 2,
    ]:
        runs, seconds = zip(*(timed(ql.train, world, seed=seed) for seed in range(10)))
        greedy = [run.evaluate(300).mean_score for run in runs]
        first, last = (
            sum(run.history.scores[part].mean() for run in runs) / 10
            for part in (slice(100), slice(-100, None))
        )
        figures = f"greedy {sum(greedy) / 10:.1f} (least {min(greedy):.1f})"
        yield (
            f"{name}: food, 10 seeds",
            f"{first:.1f} to {last:.1f} exploring, {figures}, at most {max(seconds):.2f} s",
        )


def processes():
    with tempfile.TemporaryDirectory() as cache:
        said, seconds = timed(command, "train", "robot", NUMBA_CACHE_DIR=cache)
        assert "Compiling" in said
        yield "train robot, first time (s)", seconds
        yield (
            "train robot (s)",
            median_seconds(lambda: command("train", "robot", NUMBA_CACHE_DIR=cache)),
        )
    yield "--help (s)", median_seconds(lambda: command("--help"))
    yield (
        "the lesson's 10,000 steps in a dict loop (s)",
        median_seconds(lambda: classroom.dict_loop(classroom.Robot(), 10_000)),
    )
    for world in ("robot", "snake-repaired"):
        code = f"import qlearnlab as ql; ql.train({world!r}, episodes=10**6)"
        yield f"a million episodes of {world} (MB)", peak_megabytes(code)


if __name__ == "__main__":
    show(["World", "ql.train (M steps/s)", "Dict loop", "Ratio"], speeds())
    show(["Figure", "Measured"], [*learning(), *processes()])
