import json
from types import SimpleNamespace

import pytest

from qlearnlab.cli import main


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder. Gives its `code`, `out`, `err` and `json()`."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code = 0
        try:
            main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, json=lambda: json.loads(out))

    return run
