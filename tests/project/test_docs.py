"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from qlearnlab.base.declared import declarations
from qlearnlab.cli import COMMANDS
from qlearnlab.runs.settings import known_settings
from qlearnlab.worlds.catalog import WORLDS
from qlearnlab.worlds.options import Options

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [page for page in PAGES if page.name != "claims.md"]  # See test_claims.py.
BLOCK = re.compile(r"^```(\w+)(?: title=\"(.+?)\")?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, cli):
    """A titled block is quoted from the source, or is a file to write. The rest run in turn."""
    names = {"__name__": "example"}
    text = page.read_text("utf-8")
    assert "```" not in BLOCK.sub("", text), "A block that is not found would never run."
    for language, title, code in BLOCK.findall(text):
        if title.startswith("src/"):
            assert code in (ROOT / title).read_text("utf-8")
        elif title:
            Path(title).write_text(code, "utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "console":
            for line in re.findall(r"^\$ qlearnlab (.*)", code.replace("\\\n", ""), re.MULTILINE):
                result = cli(*shlex.split(line, comments=True))
                assert result.code == 0, f"{line}\n{result.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_everything():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    names = [*known_settings(), *declarations(Options), *COMMANDS, *WORLDS]
    assert [name for name in names if f"`{name}`" not in reference] == []


@pytest.mark.parametrize(
    ("script", "says"), [("robot_lesson.py", "Episode  500"), ("snake_lesson.py", "Episode 1000")]
)
def test_the_lesson_scripts_run(script, says, capsys):
    runpy.run_path(str(ROOT / "examples" / script))
    assert says in capsys.readouterr().out
