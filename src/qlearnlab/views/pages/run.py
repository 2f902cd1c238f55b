"""A run's report."""

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from qlearnlab.analysis.diagnosis.checks import diagnose
from qlearnlab.analysis.measures.names import RECENT_EPISODES
from qlearnlab.runs.evaluation import Evaluation, quick_evaluation
from qlearnlab.runs.run import Run
from qlearnlab.views import words
from qlearnlab.views.elements import picture, table, tag
from qlearnlab.views.pages.parts import drawing, facts, note, q_table, reproduction, section
from qlearnlab.views.plots.curve import draw_curve
from qlearnlab.views.plots.policy import policy_map
from qlearnlab.views.recipe import as_typed, recipe
from qlearnlab.views.replay import replay

MOST_ROWS, LONGEST_OPTION = 300, 120


def title(run: Run) -> str:
    if run.imported_from and not run.steps:
        return f"{run.imported_from} on {run.world.name}"
    return f"{run.settings.algorithm} on {run.world.name}"


def sections(run: Run) -> Iterator[Markup]:
    greedy = quick_evaluation(run.learner) if run.world.can_play else None
    is_own_loop = run.world.mode == "loop"
    yield facts("figures", figures(run, greedy))
    if greedy:
        yield section("Diagnosis", _diagnosis(run, greedy))
    elif is_own_loop:
        yield note("This run has no world, so it is not played or diagnosed here.")
    else:
        yield note("This run was opened without its world, so it is not played or diagnosed here.")
    if run.coverage:
        yield section("The log", *map(note, str(run.coverage).splitlines()))
    if run.episodes:
        yield section("Learning", *_curves(run, greedy))
    if greedy:
        game = picture(replay(run).gif, "gif", "The trained agent beside a random one")
        yield section("Greedy play", tag("figure", game), *_results(run, greedy))
    if run.has_table:
        if run.world.grid:
            yield section("Policy", drawing(policy_map(run), "Values and arrows on the map"))
        yield section("Q-table", q_table(run.q, MOST_ROWS))
    yield section("Settings", *_settings(run))
    if not is_own_loop:  # Only the user's own program can repeat it.
        yield reproduction(recipe(run))


def figures(run: Run, greedy: Evaluation | None) -> dict[str, str]:
    name, shown = run.world.score_name, {}
    if greedy:
        shown[f"greedy {name}"] = words.number(greedy.mean_score)
        shown[f"random {name}"] = words.number(greedy.random.mean_score)
    if len(recent := run.history.scores[-RECENT_EPISODES:]):
        shown[f"exploring {name}"] = words.number(recent.mean())
    return shown | {"episodes": f"{run.episodes:,}", "steps": f"{run.steps:,}"}


def _diagnosis(run: Run, greedy: Evaluation) -> Markup:
    found = [
        tag("div.finding", tag("p", each.message), note(each.suggestion))
        for each in diagnose(run, greedy)
    ]
    return Markup().join(found) or tag("p.healthy", "None of the checks found a problem.")


def _curves(run: Run, greedy: Evaluation | None) -> Iterator[Markup]:
    # Counting goals does not show how good the route was, so add the reward.
    for of in ("score", "reward") if run.world.score_name == "goals" else ("score",):
        figure = draw_curve(run, greedy, of)
        figure.axes[0].set_title("", loc="left")  # The page already has a title.
        yield drawing(figure, f"The {of} in each episode")
    recent = words.counted(min(RECENT_EPISODES, run.episodes), "episode")
    yield note(
        f"The exploring figure above is the mean of the last {recent}. "
        f"How episodes ended in training: {words.endings(run.history.count_endings())}."
    )


def _results(run: Run, greedy: Evaluation) -> Iterator[Markup]:
    yield table(*words.results({"trained": greedy, "random": greedy.random}, run.world.score_name))
    games = words.counted(greedy.episodes, "game")
    yield note(
        f"Means over {games} that were not used in training, with seed {greedy.seed}. "
        "The replay shows the first."
    )


def _settings(run: Run) -> Iterator[Markup]:
    yield facts("settings", {name: _short(each) for name, each in run.settings.as_dict().items()})
    if options := run.world.options:
        yield tag("h3", "World")
        yield facts("settings", {name: _short(each) for name, each in options.items()})


def _short(value: Any) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else as_typed(value, ", ")
    return text if len(text) <= LONGEST_OPTION else text[: LONGEST_OPTION - 1] + "…"
