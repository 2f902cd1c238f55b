"""Excel moves every text into one list of shared strings when it saves a workbook."""

import io
import re
import zipfile

import openpyxl
import pytest

import qlearnlab as ql
from qlearnlab.base.workbook import MOST_STRINGS, sheets_in

SHARED = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def saved_by_excel(data, change=lambda strings: strings):
    strings = []

    def share(cell):
        strings.append(f"<si>{cell[1]}</si>")
        return f't="s"><v>{len(strings) - 1}</v>'

    with zipfile.ZipFile(io.BytesIO(data)) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    for name in parts:
        parts[name] = re.sub(r't="inlineStr"><is>(.*?)</is>', share, parts[name])
    assert strings
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{MAIN}">{"".join(change(strings))}</sst>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        "</Types>", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED}"/></Types>'
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name, text in parts.items():
            new.writestr(name, text)
    return file.getvalue()


def words():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for _ in range(100):
        book.active.append(["word"])
    book.save(file)
    return file.getvalue()


def test_a_table_with_megabytes_of_shared_strings_opens(tmp_path):
    run = ql.train("Taxi-v4")
    ql.export(run, path := tmp_path / "table.xlsx")
    path.write_bytes(saved_by_excel(path.read_bytes(), lambda texts: [*texts, " " * 3 * 10**6]))
    opened = ql.load(path, world=run.world)
    assert opened.q.array[run.q.allowed] == pytest.approx(run.q.array[run.q.allowed])


@pytest.mark.parametrize(
    "bomb",
    [
        lambda: saved_by_excel(words(), lambda _: ["<si/>"] * 4 * MOST_STRINGS),
        lambda: saved_by_excel(words(), lambda _: ["<si>", "<r/>" * 4 * MOST_STRINGS, "</si>"]),
        lambda: saved_by_excel(words(), lambda _: [" " * 81 * 10**6]),
        lambda: pointing_at_one(
            saved_by_excel(words(), lambda _: [f"<si><t>{'x' * 10**6}</t></si>"])
        ),
    ],
)
def test_shared_strings_have_limits(bomb):
    with pytest.raises(ql.InputError, match="too large"):
        sheets_in(bomb(), 1000)


def pointing_at_one(data):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v>\d+</v>", b"<v>0</v>", old.read(name)))
    return file.getvalue()
