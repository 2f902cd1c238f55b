from html.parser import HTMLParser
from pathlib import Path

import nbclient
import nbformat
import pytest
from PIL import Image
from traitlets.config import Config

import qlearnlab as ql
from qlearnlab.views.report import report_html


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


def test_a_report_holds_everything_and_fetches_nothing():
    run = ql.train("FrozenLake8x8-v1", episodes=20, epsilon=1)
    page = Page(report_html(run))
    assert page.tags.count("svg") >= 2
    assert ql.diagnose(run)[0].message in page.texts
    assert "qlearnlab train FrozenLake8x8-v1 --episodes 20 --epsilon 1" in page.texts
    assert "All 64 states" in page.text
    links = [value for name, value in page.attributes if name.endswith(("src", "href"))]
    assert any(link.startswith("data:image/gif") for link in links)
    assert all(link.startswith(("data:", "#")) for link in links)


def test_names_stay_text(awkward):
    for html in (report_html(awkward), awkward.q._repr_html_()):
        page = Page(html)
        assert {"<script>alert(1)</script>", "<img src=x onerror=alert(1)>"} <= set(page.texts)
        assert "script" not in page.tags
        assert "onerror" not in dict(page.attributes)


def test_a_run_without_its_world_is_reported_but_not_played(awkward, tmp_path):
    awkward.save(tmp_path / "own.qrun")
    run = ql.load(tmp_path / "own.qrun")
    page = Page(report_html(run))
    assert {"Learning", "Q-table"} <= set(page.texts)
    assert "without its world" in page.text
    with pytest.raises(ql.InputError, match="your own code"):
        ql.plot(run, "replay")


def test_an_untrained_run_and_a_network_have_reports():
    assert "Learning" not in Page(report_html(ql.Run("near-far"))).texts
    network = ql.train("FrozenLake-v1", algorithm="dqn", steps=200)
    assert {"Learning", "Q-table"} & set(Page(report_html(network)).texts) == {"Learning"}
    with pytest.raises(ql.InputError, match="network, not a table"):
        ql.plot(network, "table")


def test_a_sweeps_report_gives_its_verdict_and_command(sweep):
    page = Page(report_html(sweep))
    assert sweep.verdict() in page.texts
    assert page.tags.count("svg") == 3
    assert "qlearnlab sweep robot-lesson" in page.text


def test_a_sweep_that_finished_no_episode_is_shown_without_curves():
    sweep = ql.sweep("gridworld", {"alpha": [0.1, 0.5]}, seeds=2, steps=50, workers=1)
    assert {"Every seed", "Learning"} & set(Page(report_html(sweep)).texts) == {"Every seed"}
    assert sweep.verdict() in Page(sweep._repr_html_()).texts


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["plot"], "run-curve.png"),
        (["plot", "--out", "game.gif"], "game.gif"),
        (["export"], "run-table.csv"),
        (["export", "--what", "policy"], "run-policy.py"),
        (["report"], "run.html"),
    ],
)
def test_commands_overwrite_only_when_asked(cli, words, name):
    ql.train("near-far", episodes=20).save("run.qrun")
    Path(name).write_text("mine")
    refused = cli(*words, "run.qrun")
    assert (refused.code, Path(name).read_text()) == (2, "mine")
    assert "--force" in refused.err
    assert cli(*words, "run.qrun", "--force", "--json").json() == {"out": name}
    assert Path(name).stat().st_size > 100


def test_commands_take_a_sweeps_folder(cli):
    ql.sweep("robot-lesson", {"alpha": [0.1, 0.5]}, seeds=2, episodes=20, workers=1, out="alpha")
    assert [cli(command, "alpha").code for command in ("plot", "export")] == [0, 0]
    assert len(Path("alpha-runs.csv").read_text().splitlines()) == 5
    with Image.open("alpha-curve.png") as picture:
        assert picture.width >= 1200


def test_the_example_notebook_runs_and_shows_its_results(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", 4)
    loopback = Config({"KernelManager": {"ip": "127.0.0.1"}})
    nbclient.execute(notebook, cwd=tmp_path, timeout=300, config=loopback)
    results = [out for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out]
    shown = " ".join(out.data.get("text/html", "") for out in results)
    for title in (
        "q-learning on robot-lesson",
        "Q-table of",
        "Exact solution",
        "A sweep of",
        "gif",
    ):
        assert title in shown
    assert any("image/png" in out.data for out in results)
    assert (tmp_path / "robot.html").exists()
