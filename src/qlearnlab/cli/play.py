from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run
from qlearnlab.cli.output import console, print_json, stdout_kept_clean


def play(
    file: flags.RunFile,
    *,
    seed: flags.GameSeed = 1,
    speed: flags.Speed = None,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    from qlearnlab.views.terminal.race import Race

    with stdout_kept_clean(json):
        race = Race(open_run(file, opening), seed)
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
