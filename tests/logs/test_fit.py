"""`ql.fit`: its values against plain Python, and the forms in which people save a log."""

import csv
import io
import random
import runpy
from collections import defaultdict, namedtuple
from pathlib import Path

import gymnasium
import numpy as np
import openpyxl
import pytest

import qlearnlab as ql
from qlearnlab.analysis.logs import sources

CLEAN = """state,action,reward,next_state,done
"(0, 0)",right,-0.5,"(0, 1)",False
"(0, 1)",left,-0.5,"(0, 0)",False
"(0, 0)",right,-0.5,"(0, 1)",False
"(0, 1)",right,10,"(0, 2)",True
"(0, 0)",up,-2,"(1, 0)",True
"""
ROWS = [
    ((0, 0), "right", -0.5, (0, 1), False),
    ((0, 1), "left", -0.5, (0, 0), False),
    ((0, 0), "right", -0.5, (0, 1), False),
    ((0, 1), "right", 10, (0, 2), True),
    ((0, 0), "up", -2, (1, 0), True),
]
NAMES = ("state", "action", "reward", "next_state", "done")
BY_HAND = {
    ((0, 0), "right"): 4.5,
    ((0, 0), "up"): -2,
    ((0, 1), "left"): 1.75,
    ((0, 1), "right"): 10,
}


@pytest.fixture
def fit_text(tmp_path):
    def fit(text, **options):
        (tmp_path / "log.csv").write_text(text, "utf-8")
        return ql.fit(tmp_path / "log.csv", **{"gamma": 0.5} | options)

    return fit


def tried(run):
    q = run.q
    return {(q.states[s], q.actions[a]): q.array[s, a] for s, a in np.argwhere(q.visits)}


def reference(rows, gamma, unseen):
    outcomes, v = defaultdict(list), {row[0]: 0.0 for row in rows}
    for state, action, reward, after, terminated, _ in rows:
        outcomes[state, action].append((reward, after, terminated))
    while True:
        q = {
            pair: sum(r + (0 if end else gamma * v.get(s, unseen)) for r, s, end in each)
            / len(each)
            for pair, each in outcomes.items()
        }
        old, v = v, {s: max(q[pair] for pair in q if pair[0] == s) for s in v}
        if max(abs(v[s] - old[s]) for s in v) < 1e-11:
            return q


@pytest.mark.parametrize("gamma", [0, 0.9, 0.99, 1])
@pytest.mark.parametrize("seed", range(3))
def test_the_values_are_those_of_the_logs_frequencies(gamma, seed):
    rng, rows = random.Random(seed), []
    for _ in range(150):
        ends = rng.random() < 0.2
        reward = rng.uniform(-5, 20) if ends else rng.uniform(-2, 0)
        step = rng.randrange(15), rng.randrange(4), reward, rng.randrange(17)
        rows.append((*step, ends, rng.random() < 0.2))
    run = ql.fit(rows, gamma=gamma)
    worst_step, worst_end = (min(0, *(r[2] for r in rows if r[4] == end)) for end in (0, 1))
    unseen = worst_step * (15 if gamma == 1 else 1 / (1 - gamma)) + worst_end
    assert tried(run) == pytest.approx(reference(rows, gamma, unseen), abs=1e-7)
    assert run.coverage.unseen == sum(row[3] >= 15 and not row[4] for row in rows) > 0
    assert run.q.visits[np.arange(15), run.q.policy()].all()


def test_an_untried_action_is_never_preferred(cli):
    rows = [(state, "bc"[state % 2], -100.0 * state, None, True) for state in range(6)]
    run = ql.fit(rows, actions=["a", "b", "c"], epsilon=0)
    run.save("a.qrun")
    for name in ("t.py", "t.csv", "t.npy"):
        ql.export(run, name)
    for act in (run.act, run.choose, ql.load("a.qrun").act, runpy.run_path("t.py")["act"]):
        assert [act(state) for state in range(6)] == list("bcbcbc")
    assert [run.act(state, [1, 1, 1]) for state in range(6)] == list("bcbcbc")
    assert np.load("t.npy").argmax(axis=1).tolist() == [1, 2] * 3
    table = csv.DictReader(io.StringIO(Path("t.csv").read_text()))
    assert [row["best_action"] for row in table] == list("bcbcbc")


def test_an_unseen_state_does_not_look_like_a_way_out():
    rows = [("a", "on", -1, "b", False), ("b", "on", -1, None, True), ("a", "off", -1, "?", False)]
    run = ql.fit(rows, gamma=0.9)
    assert (run.act("a"), run.coverage.unseen_value) == ("on", pytest.approx(-11))
    assert ql.fit(rows, gamma=0.9, unseen_value=0).act("a") == "off"


def test_at_gamma_1_it_gets_on_or_says_why_it_cannot():
    stay, leave = (0, "a", 0, 0, False), (0, "b", 1, None, True)
    assert ql.fit([stay, leave], gamma=1).act(0) == "b"
    with pytest.raises(ql.InputError, match="from the state 0, a loop pays"):
        ql.fit([(0, "a", 1, 0, False), leave], gamma=1)
    with pytest.raises(ql.InputError, match="from the state 7, the log shows no sure way"):
        ql.fit([(7, "a", -1, 7, False), leave], gamma=1)


def test_it_carries_on_and_keeps_its_coverage(tmp_path):
    ql.fit(ROWS, gamma=0.5, algorithm="double-q").save(tmp_path / "a.qrun")
    run = ql.load(tmp_path / "a.qrun")
    assert run.coverage[:7] == (5, 0, 2, 3, 4, 3, 0)
    assert "5 transitions, 4 of 6 state-action pairs (66.7%)" in repr(run)
    run.change(algorithm="q-learning")
    run.learn((0, 0), "left", 7, (0, 1), False)
    assert (run.q[0, 0]["left"], run.act((0, 0))) == (12, "left")


def test_a_log_of_random_play_solves_its_world(tmp_path):
    env, rng, rows = gymnasium.make("Taxi-v4").unwrapped, random.Random(0), []
    for _ in range(40_000):
        state, action = rng.randrange(500), rng.randrange(6)
        rows.append((state, action, *(env.P[state][action][0][at] for at in (2, 1, 3))))
    ql.fit(rows, gamma=0.9).save(tmp_path / "a.qrun")
    run = ql.load(tmp_path / "a.qrun", world="Taxi-v4")
    assert ql.solve(run).gap(run) == 0
    assert run.coverage.share == 1


def test_a_world_may_have_actions_that_the_log_lacks(tmp_path):
    ql.fit([(0, "Down", -1, 4, True)]).save(tmp_path / "a.qrun")
    run = ql.load(tmp_path / "a.qrun", world="FrozenLake-v1", mode="python")
    assert (run.act(0), run.q.allowed.all(), run.q.visits[0].tolist()) == (1, True, [0, 1, 0, 0])


def spread(header, form, rows=ROWS):
    return "\n".join([header, *(form.format(*row, i=i) for i, row in enumerate(rows))])


FILES = {
    "clean": CLEAN,
    "semicolons": spread("State;Action;Reward;Next State;Done", "{};{};{};{};{}").replace(".", ","),
    "no quotes": spread("s,a,r,s',d", "{},{},{},{},{}"),
    "tabs": spread("obs\tact\trew\tnextObs\tterminal", "{}\t{}\t{}\t{}\t{:d}"),
    "title": "\ufeffAction log, with reward\n\n" + CLEAN.replace("\n", "\r\n,,,,\r\n") + "The end",
    "index": spread(",t,s_t,a_t,r_t,s_t+1,done,note", '{i},{i},"{}",{},{},"{}",{},ok'),
    "words": CLEAN.replace("True", " YES").replace("False", "").replace("(0, 2)", "goal"),
    "blank end": CLEAN.replace('"(0, 2)"', "").replace('"(1, 0)"', "None"),
    "no done": spread("state;action;reward;next_state", "{};{};{};{}")
    .replace("(0, 2)", "")
    .replace("(1, 0)", ""),
    "arrays": spread(
        "state,action,reward,next_state,done", "[{0[0]} {0[1]}],{1},{2},[ {3[0]}. {3[1]}.],{4}"
    ),
    "parts": spread(
        "next_y,x,y,action,reward,next_x,done,next_action",
        "{3[1]},{0[0]},{0[1]},{1},{2},{3[0]}.0,{4},up",
    ),
    "rows": spread(
        "r,c,action,reward,r_next,c_next,done", "{0[0]},{0[1]},{1},{2},{3[0]},{3[1]},{4}"
    ),
    "no next": spread("obs_0,obs_1,action,reward,done", "{0[0]},{0[1]},{1},{2},{4}"),
    "episodes": "episode;state;action;reward\n1;(0, 0);right;-0.5\n;(0, 1);left;-0.5\n"
    ";(0, 0);right;-0.5\n;(0, 1);right;10\n2;(0, 0);up;-2",
    "final rows": "state;action;reward;done\n(0, 0);right;-0.5;0\n(0, 1);left;-0.5;0\n"
    "(0, 0);right;-0.5;0\n(0, 1);right;10;0\n(0, 2);;;1\n(0, 0);up;-2;1\n(1, 0);;;",
    "numbered": spread(
        "obs_1,obs_2,a,r,next_obs_1,next_obs_2,done", "{0[0]},{0[1]},{1},{2},{3[0]},{3[1]},{4}"
    ),
    "twos": spread("x,y,a,r,x2,y2,done", "{0[0]},{0[1]},{1},{2},{3[0]},{3[1]},{4}"),
    "after": spread("State before|Move|Reward (points)|State after|Game over", "{}|{}|{}|{}|{}"),
    "case": CLEAN.replace("right", "RIGHT.", 1),
    "header twice": CLEAN + CLEAN,
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it(name, fit_text):
    assert tried(fit_text(FILES[name])) == pytest.approx(BY_HAND)


class Frame:
    """What `fit` uses of a DataFrame."""

    columns = NAMES

    def __getitem__(self, name):
        return np.array([row[name] for row in csv.DictReader(io.StringIO(CLEAN))], object)


Transition = namedtuple("Transition", "state action next_state reward done")


@pytest.mark.parametrize(
    "log",
    [
        ROWS,
        Frame(),
        [dict(zip(NAMES, row)) for row in ROWS],
        dict(zip(NAMES, zip(*ROWS))),
        [Transition(np.array(s), a, list(n), np.float32(r), d) for s, a, r, n, d in ROWS],
        list(csv.reader(io.StringIO(CLEAN))),
    ],
)
def test_a_log_in_memory(log):
    assert tried(ql.fit(log, gamma=0.5)) == pytest.approx(BY_HAND)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on each reward"])
    sheet = book.create_sheet("Log")
    for row in [["Monday"], [], NAMES, *([str(s), a, r, str(n), d] for s, a, r, n, d in ROWS)]:
        sheet.append([None, *row])
    book.save(tmp_path / "log.xlsx")
    assert tried(ql.fit(tmp_path / "log.xlsx", gamma=0.5)) == pytest.approx(BY_HAND)


def test_done_with_truncated_keeps_the_future(fit_text):
    run = fit_text("s,a,r,s2,done,truncated\n0,go,1,1,1,1\n1,go,4,2,1,0\n0,stop,9,,1,1")
    assert (tried(run), run.coverage.skipped) == ({(0, "go"): 3, (1, "go"): 4}, 1)


def test_what_is_assumed_is_said(fit_text, caplog):
    fit_text("s,a,r\nhall,up,0\nHall,Up,0\nend,up,0")
    for said in ("'Up' is taken to be 'up'", "kept apart", "no next_state", "No done column"):
        assert said in caplog.text
    run = fit_text("obs_0;obs_1;a;r;done\n1;0,5;a;1;1\n2;#DIV/0!;a;1;1")
    assert list(run.q) == [(1, 0.5), (2, "#DIV/0!")]
    assert "obs_1 is '#DIV/0!' on line 3" in caplog.text


def test_text_stays_text(fit_text):
    assert tried(fit_text("s,a,r,done\n01,none,1,1\n1,None2,2,1")) == {
        ("01", "none"): 1,
        ("1", "None2"): 2,
    }
    assert list(ql.fit([("12", "a", 1, None, True)]).q) == ["12"]


@pytest.mark.parametrize(
    "text",
    [
        "x;v;a;r;next_x;next_v;done\n0,1;5;0;1;0,9;5;0\n0,8;5;1;4;;;1",
        's,a,r,next_s,done\n[0.1 5.],0,1,[9e-01 5.],0\n"(np.float32(0.8), 5)",1,4,,1',
    ],
)
def test_measured_states_go_into_bins(text, fit_text):
    run = fit_text(text, bins=[2, 1])
    assert tried(run) == {((0, 0), 0): 3, ((1, 0), 1): 4}
    assert (run.act([0.45, 5]), run.act([0.55, 5])) == (0, 1)
    assert len(fit_text(text, bins=2, bounds=[0, 10]).q) == 1


HEADER = "state,action,reward,next_state,done\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("0,1,0,1,0", "no header"),
        (HEADER, "no rows"),
        ("state,action,points\n0,0,0", r"\(state, action, points\) is the reward"),
        ("s0,a,r,s1\n0,0,0,0", "'s0' and 's1' may be the state and the next_state"),
        ("prev_state,a,r,state\n0,0,0,0", "may be the state and the next_state"),
        ("x,y,action,reward\n0,0,0,0", "is the state"),
        ("s,obs,action,reward\n0,0,0,0", "both 's' and 'obs' could be the state"),
        ("obs_0,obs_1,a,r,next_obs_0\n0,0,0,0,0", "'obs_1' has no next_ column"),
        (HEADER + "0,a,1,1,0\n\n1,a,lots,2,1", "'lots' on line 4 is not a number"),
        (HEADER + "0,a,,1,1", "reward is blank on line 2"),
        (HEADER + "0,a,inf,1,1", "reward is 'inf' on line 2"),
        (HEADER + "0,a,1,1,maybe", "done is 'maybe' on line 2"),
        (HEADER + "0,a,1,,0\n0,a,1,1,1", "next_state is blank on line 2"),
        (HEADER + ",a,1,1,1", "the state on line 2 is missing"),
        (HEADER + "0,,1,1,1", "action is blank on line 2"),
        (HEADER + "0,a,1,5,1,1", "line 2 has more cells"),
        ("s;a;r;done\n1,5;a;1;1", "may be a number or a pair"),
        ("episode,s,a,r\n1,0,a,0\n2,0,a,0\n1,1,a,0", "on line 4. Without a next_state"),
        ("step,s,a,r\n2,0,a,0\n1,0,a,0", "on line 3. Without a next_state"),
    ],
)
def test_a_doubtful_file_gets_a_message(text, message, fit_text):
    with pytest.raises(ql.InputError, match=f"Cannot fit log.csv: .*{message}"):
        fit_text(text)


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (5, {}, "a log is a file's path"),
        ("absent.csv", {}, "No such file"),
        ([], {}, "no rows"),
        ([(1, 2)], {}, "a row must be"),
        ([*ROWS, (1, 2)], {}, "row 5 has 2 values"),
        ([(0, "a", 1, (0, 1), 0), (0, "a", (0, 1), 1, 0)], {}, "on row 1 is not a number"),
        (ROWS, {"actions": ["left", "right"]}, "Unknown action 'up'"),
        ([([1, [2, 3]], 0, 1, None, 1)], {"bins": 3}, "must be 3 numbers"),
        (ROWS, {"gamma": 2}, "gamma must be"),
        (ROWS, {"columns": {"rewrd": 2}}, "Did you mean 'reward'"),
        (ROWS, {"algorithm": "dqn"}, "needs a world"),
        ([("a", 0, 0, "b", 0)], {"bins": 3}, "'a' on row 0 is not a number"),
    ],
)
def test_bad_input_gets_a_message(log, options, message):
    with pytest.raises(ql.InputError, match=message):
        ql.fit(log, **options)


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_BYTES"])
def test_a_log_past_the_limit_is_refused(limit, fit_text, monkeypatch):
    monkeypatch.setattr(sources, limit, 4)
    with pytest.raises(ql.InputError, match="too large"):
        fit_text(CLEAN)


def test_the_command(cli):
    header = "row,col,Choice,Points,end"
    Path("log.csv").write_text(spread(header, "{0[0]},{0[1]},{1},{2},{4}"))
    words = (
        "fit",
        "log.csv",
        "--gamma",
        0.5,
        "--columns",
        "state=row+col,action=choice,reward=points",
    )
    result = cli(*words, "--out", "a.qrun")
    assert "4 of 6 state-action pairs" in result.out
    assert "no next_state column" in result.err
    assert tried(ql.load("a.qrun")) == pytest.approx(BY_HAND)
    assert cli(*words, "--json").json()["coverage"]["tried"] == 4
    assert cli(*words, "--out", "a.qrun").code == 2
    assert cli(*words, "--out", "log.csv", "--force").code == 2
    assert [cli(command, "a.qrun").code for command in ("plot", "report", "diagnose")] == [0] * 3
    assert "4 of 6 state-action pairs" in Path("a.html").read_text("utf-8")
