"""The server as a class meets it: its guards, its seats, its limits and its files."""

import io
import json
import os
import re
import signal
import socket
import subprocess
import sys
import zipfile

import httpx
import numpy as np
import openpyxl
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

import qlearnlab as ql
from qlearnlab.lab import launch

ROBOT = {"world": "robot-lesson"}
ENDLESS = {"world": "snake-repaired", "steps": 10**12}
CLASS_ADDRESS = "192.0.2.7"  # Reserved for examples. It goes only into headers.


def get(lab, path="/", token=None, **headers):
    url, token = f"http://127.0.0.1:{lab.port}{path}", lab.token if token is None else token
    return httpx.get(url, params={"token": token}, headers=headers, trust_env=False)


def handshake(lab, host):
    """The status with which a WebSocket is answered when it gives this Host."""
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    key = {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}
    return get(lab, "/socket", Host=host, Origin=f"http://{host}", **upgrade, **key).status_code


def test_the_page_needs_the_token_and_takes_nothing_from_elsewhere(lab, open_lab):
    page = get(lab)
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    for token in ("", "é", lab.token[:-1], open_lab().token):
        for path in ("/", "/download/run"):
            refusal = get(lab, path, token)
            assert refusal.status_code == 403 and "token" in refusal.text


def test_the_socket_needs_the_token_and_the_labs_own_origin(lab, join):
    assert join(lab, origin=f"http://127.0.0.1:{lab.port}").key
    others = ("http://example.test", "null", f"http://127.0.0.1:{lab.port + 1}")
    for wrong in [{"token": "0"}, *({"origin": origin} for origin in others)]:
        with pytest.raises(InvalidStatus, match="403"):
            join(lab, **wrong)
    assert get(lab, Origin="http://example.test").status_code == 403


def test_only_a_shared_lab_answers_to_the_class_address(lab, open_lab, join):
    shared = open_lab([CLASS_ADDRESS])
    assert shared.class_links == [f"http://{CLASS_ADDRESS}:{shared.port}/?token={shared.token}"]
    assert join(shared).forms["join_link"] == shared.class_links[0]
    assert join(lab).forms["join_link"] is None
    for each, name, welcome in [
        (shared, CLASS_ADDRESS, True),
        (shared, "example.test", False),
        (lab, "localhost", True),
        (lab, CLASS_ADDRESS, False),
        (lab, "localhost.example.test", False),
        (lab, "[", False),
    ]:
        host = f"{name}:{each.port}"
        assert get(each, Host=host).status_code == (200 if welcome else 403)
        assert handshake(each, host) == (101 if welcome else 403)


def test_only_the_pages_own_files_are_served(lab):
    assert get(lab, "/static/app.js").headers["Content-Type"].startswith("text/javascript")
    assert get(lab, "/static/%2e%2e/server.py").status_code == 404


def test_finding_the_network_address_opens_no_socket(monkeypatch):
    for name in ("socket", "getaddrinfo", "gethostbyname", "gethostbyname_ex"):
        monkeypatch.setattr(socket, name, None)
    assert not [each for each in launch.network_addresses() if each.startswith("127.")]


def test_each_visitor_has_a_run_and_keeps_it_across_connections(lab, join):
    one, other = join(lab), join(lab)
    one.do("arrive", setup=ROBOT)
    one.do("step")
    assert other.do("arrive", setup=ROBOT)["run"]["steps"] == 0
    one.socket.close()
    back = join(lab, one.key)
    assert back.do("arrive", setup=ROBOT)["run"]["steps"] == 1
    assert back.do("arrive", setup=ROBOT | {"alpha": 0.5})["run"]["steps"] == 0
    assert join(lab, "made-up").key != "made-up"


def test_more_visitors_than_cores_all_train(lab, join):
    visitors = [join(lab) for _ in range(min(12, os.cpu_count() + 2))]
    for visitor in visitors:
        visitor.do("design", setup=ENDLESS)
    for visitor in visitors:
        visitor.until(lambda reply: reply["run"]["steps"] > 100_000)
    for visitor in visitors:
        paused = visitor.do("pause")["run"]["steps"]
        assert visitor.do()["run"]["steps"] == paused


def test_a_full_lab_says_so_until_someone_has_left(open_lab, join):
    lab = open_lab(visitors=1, absent_minutes=0, pages=2)
    first = join(lab)
    second_tab = join(lab, first.key)
    with pytest.raises(ConnectionClosed, match="2 tabs"):
        join(lab, first.key)
    with pytest.raises(ConnectionClosed, match="full"):
        join(lab)
    first.socket.close()
    second_tab.socket.close()
    get(lab)
    assert join(lab).key != first.key


def test_an_idle_visitor_is_released(open_lab, join):
    lab = open_lab(idle_minutes=0.005)
    visitor = join(lab)
    with pytest.raises(ConnectionClosed, match="freed your seat"):
        visitor.socket.recv(30)
    assert not lab.app.state.room.seats


def test_too_many_messages_and_too_long_ones_are_refused(open_lab, join):
    visitor = join(open_lab(messages_a_second=3))
    assert any("Too fast" in visitor.ask().get("error", "") for _ in range(50))
    visitor = join(open_lab())
    assert "JSON" in json.loads(visitor.exchange(b"\xff"))["error"]
    with pytest.raises(ConnectionClosed, match="1009"):
        visitor.exchange(" " * 64_001)


def test_a_run_goes_down_and_comes_up_again(lab, join, tmp_path):
    one, other = join(lab), join(lab)
    one.do("design", setup=ROBOT | {"seed": 3})
    trained = one.until(lambda reply: reply["run"]["finished"])["run"]
    file = one.request("/download/run")
    assert "robot-lesson.qrun" in file.headers["Content-Disposition"]
    (tmp_path / "kept.qrun").write_bytes(file.content)
    kept, straight = ql.load(tmp_path / "kept.qrun"), ql.train("robot-lesson", seed=3)
    assert np.array_equal(kept.q.array, straight.q.array) and kept.settings == straight.settings

    assert other.request("/upload/run", file.content).status_code == 200
    assert other.do()["run"]["steps"] == trained["steps"]
    rows = {"first": 0, "count": 20}
    assert other.see("table", **rows)["rows"] == one.see("table", **rows)["rows"]

    book = openpyxl.load_workbook(io.BytesIO(one.request("/download/spreadsheet").content))
    assert book.worksheets[0].max_row > len(kept.q)
    assert "robot-lesson" in one.request("/download/report").text


def altered(content, change):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        header = json.loads(old.read("run.json"))
        change(header)
        for name in old.namelist():
            new.writestr(name, json.dumps(header) if name == "run.json" else old.read(name))
    return file.getvalue()


def test_an_upload_is_held_to_the_same_limits_and_a_refusal_loses_nothing(open_lab, join, tmp_path):
    visitor = join(open_lab(run_megabytes=1))
    visitor.do("start", setup={"world": "walker"})
    visitor.do("step")
    good = visitor.request("/download/run").content
    (tmp_path / "map.txt").write_text("SG")
    for cause, content in {
        "damaged": good[:-100],
        "at most 1 MB": bytes(10**6 + 1),
        "Unknown world": altered(good, lambda header: header["world"].update(name="Taxi-v4")),
        "at most 50": altered(good, lambda h: h["world"]["options"].update(map=["S" + "G" * 60])),
        "a file": altered(good, lambda h: h["world"]["options"].update(map=f"{tmp_path}/map.txt")),
        "max_steps": altered(good, lambda header: header["settings"].update(max_steps=10**9)),
    }.items():
        refusal = visitor.request("/upload/run", content, name="mine.qrun")
        assert refusal.status_code == 400 and cause in refusal.json()["error"]
    assert visitor.do()["run"]["steps"] == 1


def test_maps_are_uploaded(lab, join):
    visitor = join(lab)
    assert visitor.request("/upload/map", b"S,0\r\n1,G\r\n", name="a.csv").json()["map"] == [
        "S.",
        "#G",
    ]
    assert "at most 50" in visitor.request("/upload/map", b"." * 51, name="a.txt").json()["error"]
    assert "Unknown upload" in visitor.request("/upload/plugin", b"").json()["error"]
    assert "no seat" in visitor.request("/download/run", visitor="0").json()["error"]


def test_the_command_prints_a_working_link_and_stops_cleanly():
    words = [sys.executable, "-m", "qlearnlab", "lab", "--port", "0", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as lab:
        try:
            link = re.search(r"http://127\.0\.0\.1:\S+", lab.stdout.readline())[0]
            assert httpx.get(link, timeout=60, trust_env=False).status_code == 200
        finally:
            lab.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert "Traceback" not in lab.communicate(timeout=60)[1]


def test_share_asks_for_every_interface_and_prints_the_class_link(cli, monkeypatch):
    asked, listen = [], launch.listen
    monkeypatch.setattr(launch, "listen", lambda *to: asked.append(to) or listen("127.0.0.1", 0))
    monkeypatch.setattr(launch, "network_addresses", lambda: [CLASS_ADDRESS])
    monkeypatch.setattr(launch.Lab, "run", lambda lab: lab.listener.close())
    monkeypatch.setattr("qlearnlab.lab.session.warm_up", lambda factory: None)
    assert CLASS_ADDRESS not in cli("lab", "--no-browser").out
    assert f"http://{CLASS_ADDRESS}:" in cli("lab", "--no-browser", "--share").out
    assert asked == [("127.0.0.1", None), ("0.0.0.0", None)]


def test_a_busy_or_impossible_port_is_named(cli):
    with launch.listen("127.0.0.1", 0) as taken:
        for port in (taken.getsockname()[1], 70_000):
            result = cli("lab", "--no-browser", "--port", port)
            assert result.code == 2 and str(port) in result.err
