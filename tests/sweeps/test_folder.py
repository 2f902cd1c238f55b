import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import pytest

import qlearnlab as ql
from qlearnlab.base.scripts import load_script
from qlearnlab.cli.inputs import source_of


def robots(out, grid=None, **more):
    usual = {"seeds": 3, "episodes": 30, "workers": 1, "measure": "training_reward"}
    return ql.sweep("robot-lesson", grid or {"alpha": [0.1, 0.5]}, out=out, **usual | more)


def lines(folder):
    return (folder / "runs.jsonl").read_bytes().splitlines()


def test_a_folder_gives_back_the_sweep(tmp_path):
    sweep, loaded = robots(tmp_path), ql.load_sweep(tmp_path)
    assert loaded.as_dict() == sweep.as_dict()
    assert loaded.outcomes == sweep.outcomes


def test_a_file_cut_at_any_byte_resumes_with_nothing_lost_or_repeated(tmp_path):
    whole, runs = robots(tmp_path), tmp_path / "runs.jsonl"
    data = runs.read_bytes()
    first_line = data.index(b"\n")
    for cut in [0, first_line, first_line + 1, *random.Random(0).sample(range(len(data)), 30)]:
        runs.write_bytes(data[:cut])
        assert ql.load_sweep(tmp_path).done == data[: cut + 1].count(b"\n")
        assert robots(tmp_path).outcomes == whole.outcomes
        assert runs.read_bytes() == data


def test_the_command_is_killed_and_resumed(cli, tmp_path):
    words = ["sweep", "robot-lesson", "--alpha", "0.1,0.5", "--seeds", "400", "--out", "kept"]
    runs = tmp_path / "kept" / "runs.jsonl"
    with subprocess.Popen([sys.executable, "-m", "qlearnlab", *words]) as process:
        while process.poll() is None and not (runs.exists() and runs.stat().st_size):
            time.sleep(0.005)
        process.kill()
    assert 0 < ql.load_sweep("kept").done < 1200
    resumed = cli(*words, "--json").json()
    assert resumed["rows"] == ql.sweep("robot-lesson", {"alpha": [0.1, 0.5]}, seeds=400).rows
    assert len(lines(runs.parent)) == 1200


def test_a_second_sweep_on_a_busy_folder_is_refused(tmp_path):
    def intrude(sweep):
        with pytest.raises(ql.InputError, match="Another sweep is writing"):
            robots(tmp_path)
        assert ql.load_sweep(tmp_path).done == sweep.done

    assert robots(tmp_path, progress=intrude).done == len(lines(tmp_path)) == 9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": {"alpha": [0.1, 0.6]}}, "configurations are alpha=0.1; alpha=0.5"),
        ({"seeds": 4}, "3 seeds"),
        ({"episodes": 31}, "episodes is 30, not 31"),
        ({"gamma": 0.5}, "gamma is 0.9, not 0.5"),
        ({"measure": "greedy_score"}, "measure is training_reward"),
        ({"rewards": {"goal": 1}}, "other options"),
    ],
)
def test_other_settings_are_refused(tmp_path, change, message):
    robots(tmp_path)
    before = lines(tmp_path)
    with pytest.raises(ql.InputError, match=message):
        robots(tmp_path, **change)
    assert lines(tmp_path) == before


def test_a_changed_map_is_refused(tmp_path):
    def sweep(rows):
        (tmp_path / "map.txt").write_text(rows)
        return ql.sweep(tmp_path / "map.txt", seeds=2, episodes=5, out=tmp_path / "out")

    assert sweep("S..\n..G").rows == sweep("S..\n..G\n").rows
    with pytest.raises(ql.InputError, match="another map"):
        sweep("S#.\n..G")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("corridor.py", "0.01", "0.02"),
        ("corridor.py", "LENGTH = 4", "LENGTH = 5"),
        ("corridor_rules.py", "0.2", "0.3"),
    ],
)
def test_changed_code_is_refused_but_a_new_comment_is_not(own_world, tmp_path, file, old, new):
    def sweep():
        sys.modules.pop("corridor_rules", None)
        corridor = load_script(own_world).Corridor
        return ql.sweep(corridor, seeds=1, episodes=2, workers=1, out=tmp_path / "out")

    path, first = own_world.parent / file, sweep()
    path.write_text(f"# A thought\n{path.read_text()}")
    assert sweep().rows == first.rows
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ql.InputError, match="other code"):
        sweep()


def test_an_environment_made_with_other_arguments_is_refused(own_world, tmp_path):
    corridor = source_of(f"{own_world}:Corridor")
    makers = {
        "own": lambda other: corridor(prize=1 + other),
        "table": lambda other: gymnasium.make("FrozenLake-v1", is_slippery=other),
        "stepped": lambda other: gymnasium.make("CartPole-v1", sutton_barto_reward=other),
    }
    for name, make in makers.items():
        given = {"seeds": 1, "episodes": 2, "workers": 1, "out": tmp_path / name}
        assert ql.sweep(make(False), **given).rows == ql.sweep(make(False), **given).rows
        with pytest.raises(ql.InputError, match="other options"):
            ql.sweep(make(True), **given)


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_folder_of_any_version_resumes(tmp_path, version):
    stored = Path(__file__).parents[1] / "runs" / "fixtures" / version / "sweep"
    folder = shutil.copytree(stored, tmp_path / "sweep")
    (folder / "runs.jsonl").write_bytes(lines(stored)[0])
    resumed = ql.sweep("robot-lesson", {"alpha": [0.1, 0.5]}, seeds=2, episodes=20, out=folder)
    assert resumed.rows == ql.load_sweep(stored).rows


def test_a_version_1_folder_of_users_code_opens_but_is_not_resumed(own_world, tmp_path):
    corridor, out = source_of(f"{own_world}:Corridor"), tmp_path / "out"
    first = ql.sweep(corridor, seeds=1, episodes=2, workers=1, out=out)
    header = json.loads((out / "sweep.json").read_text()) | {"version": 1}
    del header["setups"][0]["code"]
    (out / "sweep.json").write_text(json.dumps(header))
    with pytest.raises(ql.InputError, match="an older qlearnlab wrote it"):
        ql.sweep(corridor, seeds=1, episodes=2, workers=1, out=out)
    assert ql.load_sweep(out).rows == first.rows


def test_a_sweep_of_networks_resumes(tmp_path):
    given = {"algorithm": "dqn", "episodes": 0, "evaluation_episodes": 1}
    assert robots(tmp_path, **given).rows == robots(tmp_path, **given).rows


def test_a_failed_run_is_kept_and_tried_again(tmp_path):
    whole = robots(tmp_path)
    first, *rest = lines(tmp_path)
    failed = json.dumps(json.loads(first) | {"error": "MemoryError: "}).encode()
    (tmp_path / "runs.jsonl").write_bytes(b"\n".join([failed, *rest, b""]))
    assert len(ql.load_sweep(tmp_path).failures) == 1
    assert robots(tmp_path).rows == ql.load_sweep(tmp_path).rows == whole.rows


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(ql.InputError, match="holds other files"):
        robots(tmp_path)
    with pytest.raises(ql.InputError, match="Cannot write"):
        robots(tmp_path / "thesis.txt")
    with pytest.raises(ql.InputError, match="not a sweep's folder"):
        ql.load_sweep(tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["thesis.txt"]


ODD = [None, True, -1, 0, 2**70, 1e308, float("nan"), "", "x", "AAAA", [], [[]], {}, {"a": []}]


def damaged(data, rng):
    """With a few bytes changed, or with one JSON value replaced by something odd."""
    if rng.random() < 0.4:
        at = rng.randrange(len(data))
        return data[:at] + rng.choice([rng.randbytes(1), b"", b"9", b"[" * 5000]) + data[at + 1 :]
    node = root = json.loads(data)
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not isinstance(node[key], dict | list) or not node[key] or rng.random() < 0.3:
            node[key] = rng.choice(ODD)
            return json.dumps(root).encode()
        node = node[key]


def test_damage_gives_a_clear_refusal_or_a_sweep_that_works(tmp_path):
    robots(tmp_path)
    header, (first, *rest) = (tmp_path / "sweep.json").read_bytes(), lines(tmp_path)
    rng, refused = random.Random(0), 0
    for turn in range(400):
        (tmp_path / "sweep.json").write_bytes(damaged(header, rng) if turn % 2 else header)
        line = first if turn % 2 else damaged(first, rng)
        (tmp_path / "runs.jsonl").write_bytes(b"\n".join([line, *rest, b""]))
        try:
            sweep = ql.load_sweep(tmp_path)
        except ql.InputError:
            refused += 1
            continue
        json.dumps(sweep.as_dict(), allow_nan=False)
        assert len(sweep.curves("steps")) == len(sweep.curves()) == len(sweep.labels)
    assert 100 < refused < 400
