import contextlib
import itertools
import os
import re
import shlex
from typing import Annotated, Any

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.base.files import FileInUseError, WriteError, reserved, typed_path
from qlearnlab.cli import flags
from qlearnlab.cli.algorithms import algorithm_of
from qlearnlab.cli.inputs import open_run, options_of, source_of
from qlearnlab.cli.output import console, note, print_json, stdout_kept_clean
from qlearnlab.errors import InputError
from qlearnlab.runs.settings import algorithm_in, own_settings

WORTH_KEEPING_SECONDS = 60
NO_EXTRA_HELP = "Step the world only to train: no test games, and no search for bounds."


def train(
    world: flags.Source = "",
    *,
    out: Annotated[
        str | None, Parameter(help="Save the run here, now and then and at the end.")
    ] = None,
    resume: Annotated[
        str | None,
        Parameter(help="Continue this run and save over it, or continue from an imported table."),
    ] = None,
    no_extra_steps: Annotated[bool, Parameter(help=NO_EXTRA_HELP, show_default=False)] = False,
    measure: Annotated[
        str | None, Parameter(help="Take these as it trains, such as greedy_score,gap.")
    ] = None,
    measure_every: Annotated[int | None, Parameter(help="Episodes between measures.")] = None,
    columns: flags.Columns = None,
    force: flags.Force = False,
    json: flags.Json = False,
    settings: flags.SettingFlags = None,
    options: flags.OptionFlags = None,
    option: flags.MoreOptions = None,
) -> None:
    from qlearnlab.cli.summary import Summary
    from qlearnlab.runs.importing import is_table

    given, world_options = flags.parsed(ql.Settings, settings), options_of(options, option)
    if "algorithm" in given:
        algorithm = given["algorithm"] = algorithm_of(given["algorithm"])
        given |= {n: world_options.pop(n) for n in own_settings(algorithm) if n in world_options}
        option = [pair for pair in option or () if pair.partition("=")[0] not in given]
    if not (world or resume):
        raise InputError("Name a world, as in `qlearnlab train robot`, or give --resume FILE.")
    imports = resume is not None and is_table(resume)
    if columns is not None and not imports:
        raise InputError("--columns is for a table. Name one with --resume.")
    out = out if imports else out or resume
    in_place = bool(out and resume and typed_path(out).resolve() == typed_path(resume).resolve())
    if in_place and imports:
        raise InputError(f"{out} is the table to import. Give --out a new name, ending in .qrun.")

    with contextlib.ExitStack() as names, stdout_kept_clean(json):
        if out:
            names.enter_context(reserved(out, overwrite=force or in_place))
        if resume:
            opening = flags.LoadFlags(world=world, columns=columns, options=options, option=option)
            run = _resumed(_opened(resume, opening, given), given, in_place and not force)
        else:
            run = _started(ql.world(source_of(world), **world_options), given, no_extra_steps)
        if no_extra_steps and run.validator:
            run.change(validate_every=10**9)
        if measure or measure_every:
            _track(run, measure or "greedy_score", measure_every)
        steps_before = run.steps
        saved_to = _train_and_keep(run, out, names)
        summary = Summary(run, steps_before, plays=not no_extra_steps)
        result: Any = summary.as_dict() if json else list(summary.report())

    if json:
        print_json(
            result | {"out": saved_to} | ({"measures": run.measures} if run.measures else {})
        )
        return
    console().print(*result, sep="\n")
    if measure or measure_every:
        console().print("", _measures_table(run), sep="\n")
    note(f"\nSaved to {saved_to}." if saved_to else "\nTo keep a run, add --out FILE.qrun.")


def _track(run: "ql.Run", measure: str, every: int | None) -> None:
    from qlearnlab.analysis.measures import meter, names, tracking

    measures = names.measures_of(measure)
    tracking.start_tracking(meter.Meter(run, measures, tracking.USUAL_GAMES), every)


def _measures_table(run: "ql.Run") -> Any:
    """About ten of the measurements, ending with the last."""
    from qlearnlab.views import words
    from qlearnlab.views.terminal.tables import fitted_table

    rows = [list(map(words.number, row)) for row in zip(*run.measures.values())]
    shown = rows[:: -max(1, len(rows) // 10)][::-1]
    return fitted_table(list(run.measures), shown, console().width)


def _started(world: "ql.World", given: dict[str, Any], no_extra_steps: bool) -> "ql.Run":
    if no_extra_steps and world.lacks_bounds and not algorithm_in(given).agent.has_network:
        raise InputError("With --no-extra-steps, bins need --bounds, such as [[-1,1],[0,5]].")
    if no_extra_steps:
        world.use_bins(None, None)
    return ql.Run(world, **given)


def _opened(path: str, opening: Any, given: dict[str, Any]) -> "ql.Run":
    """An algorithm that the run was trained with is only given again, and is no change."""
    run = open_run(path, opening)
    if run.settings.algorithm.is_missing and given.get("algorithm") == run.settings.algorithm:
        return open_run(path, opening, algorithm=given.pop("algorithm"))
    return run


def _resumed(run: "ql.Run", given: dict[str, Any], saves_over: bool) -> "ql.Run":
    if run.trained_in and saves_over:
        raise InputError(
            f"This run was trained in {run.trained_in}. To train it in this world and keep the "
            "old run, give --out a new name."
        )
    run.change(**given)
    if run.finished:
        spent = "This run has used its whole budget. Add --episodes or --steps to train it more."
        if given.keys() - {"episodes", "steps"}:
            raise InputError(spent)  # Or the file would claim settings that it never used.
        note(spent)
    return run


def _train_and_keep(run: "ql.Run", out: str | None, names: contextlib.ExitStack) -> str | None:
    """Train, and return where the run was saved. A long or stopped run is always saved."""

    if out is None and not os.access(".", os.W_OK):
        run.resume()
        return None
    path = out or _reserve_free_name(run.world.name, names)
    try:
        run.finish_budget(None, path, save_after=0 if out else WORTH_KEEPING_SECONDS)
    except WriteError as error:
        try:
            run.save(path := _reserve_free_name(run.world.name, names))
        except WriteError:
            note("What was learned since the last save could not be kept.")
            raise error from None
        raise InputError(f"{error} The run was saved to {path} instead.") from error
    except (Exception, KeyboardInterrupt):
        if run.steps and typed_path(path).exists():
            is_ours = run.world.portable and run.settings.algorithm.is_built_in
            own_world = "" if is_ours else " (name your world, plugin or algorithm again)"
            note(f"Stopped after {run.episodes:,} episodes. To carry on{own_world}:")
            note(f"  qlearnlab train --resume {shlex.quote(path)}")
        raise
    return path if typed_path(path).exists() else None


def _reserve_free_name(world_name: str, names: contextlib.ExitStack) -> str:
    stem = re.sub(r"[^\w-]+", "-", world_name)
    for count in itertools.count(1):
        name = f"{stem}{f'-{count}' * (count > 1)}.qrun"
        if not typed_path(name).exists():
            with contextlib.suppress(FileInUseError):
                names.enter_context(reserved(name, overwrite=False))
                break
    return name
