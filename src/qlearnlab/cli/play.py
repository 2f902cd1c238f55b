from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run, options_of
from qlearnlab.cli.output import console, print_json, stdout_kept_clean


def play(
    file: flags.RunFile,
    *,
    seed: flags.GameSeed = 1,
    speed: flags.Speed = None,
    json: flags.Json = False,
    world: flags.OwnWorld = None,
    options: flags.OptionFlags = None,
    option: flags.MoreOptions = None,
) -> None:
    from qlearnlab.views.terminal.race import Race

    with stdout_kept_clean(json):
        race = Race(open_run(file, world, options_of(options, option)), seed)
        if not json:
            race.show(console(), speed)
            return
        race.finish()
    print_json(
        {
            name: {"score": game.score, "length": game.length, "ending": game.ending}
            for name, game in (("trained", race.trained), ("random", race.random))
        }
    )
