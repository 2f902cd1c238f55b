from dataclasses import asdict

import qlearnlab as ql
from qlearnlab.cli import flags
from qlearnlab.cli.inputs import open_run
from qlearnlab.cli.output import console, note, print_json, stdout_kept_clean


def diagnose(
    file: flags.RunFile,
    *,
    json: flags.Json = False,
    opening: flags.LoadFlags = flags.NO_FLAGS,
) -> None:
    from qlearnlab.cli.summary import finding_report

    with stdout_kept_clean(json):
        run = open_run(file, opening)
        findings = ql.diagnose(run)
    if not run.world.can_play:
        note("Only its history was checked. To have it play too, give --world or --plugin.")
    if json:
        print_json({"findings": [asdict(finding) for finding in findings]})
    elif findings:
        console().print(*map(finding_report, findings), sep="\n\n")
    else:
        console().print("No findings: nothing looks wrong with this run.")
