from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run
from qlearnlab.cli.output import console, print_json, stdout_kept_clean


def play(
    file: flags.RunFile,
    *,
    seed: flags.GameSeed = 1,
    speed: flags.Speed = None,
    world: flags.OwnWorld = None,
    plugin: flags.Plugin = None,
    json: flags.Json = False,
) -> None:
    from qlearnlab.views.terminal.race import Race

    with stdout_kept_clean(json):
        race = Race(open_run(file, world, plugin), seed)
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
