import itertools
import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import qlearnlab as ql
from qlearnlab.base.files import check_writable, typed_path
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run, options_of, source_of
from qlearnlab.cli.output import console, note, print_json, stdout_kept_clean
from qlearnlab.errors import InputError

WORTH_KEEPING_SECONDS = 60


def train(
    world: flags.Source = "",
    *,
    out: Annotated[
        str | None, Parameter(help="Save the run here, now and then and at the end.")
    ] = None,
    resume: Annotated[
        str | None,
        Parameter(help="Carry on with this run, and save over it; or with an imported table."),
    ] = None,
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
    imports = resume is not None and is_table(resume)
    if columns is not None and not imports:
        raise InputError("--columns is for a table. Name one with --resume.")
    if out:
        in_place = resume is not None and typed_path(out).resolve() == typed_path(resume).resolve()
        if in_place and imports:
            raise InputError(
                f"{out} is the table to import. Give --out a new name, ending in .qrun."
            )
        check_writable(out, overwrite=force or in_place)
    with stdout_kept_clean(json):
        if resume:
            opening = flags.Opening(world=world, columns=columns, options=options, option=option)
            run = open_run(resume, opening)
            run.change(**given)
            if run.finished:
                spent = "This run has spent its budget. Add --episodes or --steps to train it more."
                if given.keys() - {"episodes", "steps"}:
                    raise InputError(spent)  # Or the file would claim settings that it never used.
                note(spent)
        elif world:
            run = ql.Run(ql.world(source_of(world), **world_options), **given)
        else:
            raise InputError("Name a world, as in `qlearnlab train robot`, or give --resume FILE.")
        saved_to = train_and_keep(run, out if imports else out or resume)
        summary = Summary(run)
        result: Any = summary.as_dict() if json else list(summary.report())

    if json:
        print_json(result | {"out": saved_to})
        return
    console().print(*result, sep="\n")
    note(f"\nSaved to {saved_to}." if saved_to else "\nTo keep a run, add --out FILE.qrun.")


def train_and_keep(run: "ql.Run", out: str | None) -> str | None:
    """Train, and return where the run was saved. A long or stopped run is saved unasked."""
    from qlearnlab.runs.training import finish_budget

    path = out or _free_name(run.world.name)
    if out is None and not os.access(".", os.W_OK):
        run.resume()
        return None
    try:
        finish_budget(run, None, path, save_after=0 if out else WORTH_KEEPING_SECONDS)
    except (Exception, KeyboardInterrupt) as error:
        if isinstance(error, InputError) and isinstance(error.__cause__, OSError):
            if run.steps:
                note(f"What was learned since {path} was last saved could not be kept.")
        elif run.steps and typed_path(path).exists():
            own_world = "" if run.world.portable else " (name your world or plugin again)"
            note(f"Stopped after {run.episodes:,} episodes. To carry on{own_world}:")
            note(f"  qlearnlab train --resume {shlex.quote(path)}")
        raise
    return path if typed_path(path).exists() else None


def _free_name(world_name: str) -> str:
    stem = re.sub(r"[^\w-]+", "-", world_name)
    names = (f"{stem}{f'-{count}' * (count > 1)}.qrun" for count in itertools.count(1))
    return next(name for name in names if not Path(name).exists())
