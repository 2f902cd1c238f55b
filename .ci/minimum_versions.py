"""Prints each dependency in pyproject.toml, fixed at the oldest version that it allows."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["cluster"]:
    package, semicolon, platforms = requirement.partition(";")
    if ">=" not in package:
        raise SystemExit(f"{package} needs a minimum version in pyproject.toml.")
    print(package.replace(">=", "==") + semicolon + platforms)
