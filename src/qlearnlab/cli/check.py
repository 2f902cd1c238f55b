import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from qlearnlab.base.files import atomic_write, check_writable, typed_path
from qlearnlab.base.strict_json import strict_json
from qlearnlab.cli import flags
from qlearnlab.cli.output import console, destination, note, print_json
from qlearnlab.errors import InputError, unknown
from qlearnlab.homework.gradescope import results
from qlearnlab.homework.process import check_file
from qlearnlab.homework.report import PARTS, Report, remark

PATH_HELP = "A .py file, or a folder of them. Each is run, with your permissions."
OUT_HELP = "A .csv file, with a row for each file. A folder gets FOLDER-check.csv by default."
GRADESCOPE_HELP = "Write Gradescope's results.json here. A folder is then one submission."
REQUIRE_HELP = f"The parts that must be there, with commas: {', '.join(PARTS)}."


def check(
    path: Annotated[str, Parameter(help=PATH_HELP)],
    *,
    require: Annotated[str, Parameter(help=REQUIRE_HELP)] = "update",
    time_limit: Annotated[float, Parameter(help="Seconds for each file.")] = 30,
    out: Annotated[str | None, Parameter(help=OUT_HELP)] = None,
    gradescope: Annotated[str | None, Parameter(help=GRADESCOPE_HELP)] = None,
    points: Annotated[float, Parameter(help="The full score in Gradescope.")] = 10,
    force: flags.Force = False,
    json: flags.Json = False,
) -> None:
    required = [part.strip().lower() for part in require.split(",")]
    for part in set(required) - set(PARTS):
        raise unknown("part", part, PARTS)
    for flag, number in (("--time-limit", time_limit), ("--points", points)):
        if not 0 < number <= 100_000:
            raise InputError(f"{flag} must be above 0 and at most 100,000, not {number:g}.")
    files, is_class = _files(path), typed_path(path).is_dir() and not gradescope
    if not files and not gradescope:
        raise InputError(f"There are no .py files in {path}.")
    if out and not out.lower().endswith(".csv"):
        raise InputError(f"--out must end in .csv, not {out}.")
    if out or is_class:
        out = destination(out, path, "-check.csv", force)
    if gradescope:
        check_writable(gradescope, overwrite=force)

    note("This runs the code, in a process of its own. It can do whatever you can.")
    reports = {}
    for name, file in files.items():
        reports[name] = report = check_file(file, time_limit, required)
        if is_class and not json:
            console().print(f"{name}: {_codes(report.findings) or 'passed'}")
    if out:
        _write_csv(reports, out)
        note(f"Saved to {out}.")

    if is_class:
        summary = _of_class(reports) | {"out": out}
    else:
        nothing = Report(findings=[remark("not-found", "There is no .py file.")])
        # A submission's other files are its game or its helpers.
        report = max(reports.values(), key=lambda each: len(each.checked), default=nothing)
        summary = asdict(report)
        if gradescope:
            with atomic_write(gradescope) as target:
                target.write(strict_json(results(report, points, required)).encode())
        if not json:
            console().print(*_paragraphs(report), sep="\n\n", soft_wrap=True)
    if json:
        print_json(summary)
    if summary["findings"]:
        sys.stdout.flush()
        sys.exit(1)


def _files(path: str) -> dict[str, Path]:
    """By their names in the folder. Hidden folders and installed packages are left out."""
    top = typed_path(path)
    if top.is_dir():
        files = {file.relative_to(top): file for file in sorted(top.rglob("*.[pP][yY]"))}
        return {
            name.as_posix(): file
            for name, file in files.items()
            if file.is_file()
            and not any(
                part.startswith((".", "__")) or part == "site-packages" for part in name.parts
            )
        }
    if not top.is_file():
        raise InputError(f"There is no file or folder {path}.")
    if top.suffix.lower() != ".py":
        raise InputError(f"{path} is not a .py file. Export a notebook as a script first.")
    return {top.name: top}


def _paragraphs(report: Report) -> list[str]:
    names = ", ".join(dict.fromkeys(report.checked.values()))
    count = len(report.findings)
    verdict = f"{count} finding{'s' * (count > 1)}." if count else "No mistakes found."
    notes = [f"Note: {each}" for each in report.notes]
    return [*map(str, report.findings), *notes, f"Checked {names}. {verdict}" if names else verdict]


def _codes(remarks: list[Any]) -> str:
    return " ".join(dict.fromkeys(each.code for each in remarks))


def _of_class(reports: dict[str, Report]) -> dict[str, Any]:
    summary = {
        key: [
            {"file": name, **asdict(each)}
            for name, report in reports.items()
            for each in getattr(report, key)
        ]
        for key in ("findings", "notes")
    }
    return {"files": list(reports), **summary}


def _write_csv(reports: dict[str, Report], out: str) -> None:
    from qlearnlab.views.exports.records import as_text, write_rows

    rows = (
        [
            name,
            "no" if report.findings else "yes",
            " ".join(dict.fromkeys(report.checked.values())),
            _codes(report.findings),
            _codes(report.notes),
            " | ".join(" ".join(str(each).split()) for each in report.findings),
        ]
        for name, report in reports.items()
    )
    with atomic_write(out) as file:
        header = ["file", "passed", "checked", "findings", "notes", "details"]
        write_rows(file, header, (map(as_text, row) for row in rows))
