"""Every view, in real Chromium. A console error or a serious axe-core finding fails a test."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import qlearnlab as ql
from qlearnlab.lab.curriculum import LESSONS

CHROMIUM = os.environ.get("QLEARNLAB_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
OFF_THE_NETWORK = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 820, "height": 1180}
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and AXE.is_file()):
        stop = pytest.fail if os.environ.get("QLEARNLAB_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("Browser tests need Chromium (on PATH, or in QLEARNLAB_CHROMIUM) and `npm install`.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFF_THE_NETWORK)


@pytest.fixture
def visit(browser, lab):
    """Opens a page of the lab, as a visitor of its own."""
    contexts, trouble = [], []

    def open_page(link="", at=lab, viewport=LAPTOP, **options):
        contexts.append(browser.new_context(viewport=viewport, **options))
        page, home = contexts[-1].new_page(), f"http://127.0.0.1:{at.port}/"
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", trouble.append)
        page.on("console", lambda said: said.type == "error" and trouble.append(said.text))
        page.on("request", lambda asked: home in asked.url or trouble.append(asked.url))
        page.goto(at.link + link)
        expect(page.locator("main > *").first).to_be_visible()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not trouble


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def enter(page, label, text):
    page.get_by_role("textbox", name=label, exact=True).fill(text)
    page.keyboard.press("Enter")


def train_flat_out(page):
    page.get_by_role("slider", name="Speed").press("End")
    press(page, "Train")
    expect(page.get_by_role("button", name="Train more")).to_be_visible()


def check_access(page):
    """In light and in dark, with nothing running off the side of the screen."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    for scheme, only in (("light", None), ("dark", "color-contrast")):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-theme", scheme)
        options = {"resultTypes": ["violations"]} | ({"runOnly": [only]} if only else {})
        found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_watch(visit):
    page = visit()
    expect(page.get_by_label("World")).to_have_value("snake-repaired")
    expect(page.locator("button.primary")).to_have_text(["Train"])
    check_access(page)
    press(page, "Step")
    expect(page.locator("#steps")).to_have_text("1")
    page.get_by_role("slider", name="Epsilon").fill("0.05")
    expect(page.locator(".chart")).to_have_attribute("aria-label", re.compile("ε = 0.05"))
    train_flat_out(page)
    expect(page.locator("#episodes")).to_have_text("1,000")
    expect(page.locator("#tested")).to_be_visible()
    assert float(page.inner_text("#tested")) > 10
    press(page, "10")
    expect(page.locator(".player.learner")).to_contain_text("after 10 episodes")
    expect(page.locator(".player.random .ending")).to_be_visible()
    check_access(page)
    page.get_by_role("button", name="Train the champion").click()
    expect(page.get_by_label("World")).to_have_value("snake")
    press(page, "Pause")


def test_one_update_by_keyboard(visit):
    page = visit("#update?world=robot-lesson")
    page.get_by_role("switch", name="Let me predict").press("Space")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".ledger .is")).to_have_text(["0", "1", "0", "?", "?", "?"])
    expect(page.get_by_label("The new value will be")).to_be_focused()
    check_access(page)
    page.keyboard.type("0,2\n")
    expect(page.locator(".marked")).to_contain_text("Yes")
    expect(page.locator(".ledger .is")).to_have_text(["0", "1", "0", "1", "1", "0.2"])
    expect(page.locator(".mark.safe").first).to_be_visible()


def test_one_update_by_touch_on_a_tablet(visit):
    page = visit("#update", viewport=TABLET, has_touch=True)
    page.get_by_role("button", name="up", exact=True).tap()
    expect(page.locator(".story")).to_contain_text("up: you steered")
    press(page, "Skip to a score or a crash")
    expect(page.locator("#steps")).not_to_have_text("1")
    check_access(page)


def test_the_table_and_the_exact_solution(visit):
    page = visit("#table?world=robot-lesson")
    press(page, "forward")
    expect(page.locator("td.best")).to_have_text(["0.2"])
    expect(page.locator("tr[aria-current] th")).to_contain_text("east")
    press(page, "Exact")
    expect(page.locator("#caption")).to_contain_text("the start is worth 18.9")
    expect(page.locator(".worth").first).to_have_text("18.9")
    check_access(page)


def test_a_table_of_100_000_rows_scrolls_to_its_end(visit):
    run = ql.train(ql.world("snake", sensors="view,food,tail,heading"), steps=2_000_000)
    page = visit("#table?world=snake&sensors=view,food,tail,heading&steps=2000000")
    train_flat_out(page)
    expect(page.locator("#rows")).to_have_text(f"{len(run.q):,} rows")
    assert len(run.q) > 100_000
    page.get_by_role("group", name="Rows of the table").press("Home")
    page.get_by_role("group", name="Rows of the table").press("End")
    expect(page.locator("tbody th").last).to_have_text(run.world.describe(run.q.states[-1]))
    assert page.locator("tbody tr").count() < 30


def test_design_a_snake(visit):
    page = visit("#design")
    expect(page.locator("#states")).to_have_text("8")
    page.locator("input[value=food]").check()
    expect(page.locator("#states")).to_have_text("72")
    enter(page, "Reward for death", "-50")
    press(page, "Train this design")
    expect(page.locator(".scoreboard li")).to_contain_text(["danger + food"])
    expect(page.locator(".scoreboard li")).to_contain_text("death -50")
    check_access(page)


def test_upload_and_paint_a_map(visit):
    page = visit("#design", viewport=TABLET)
    press(page, "A map")
    file = {"name": "mine.txt", "mimeType": "text/plain", "buffer": b"S..\n.#.\n..G\n"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator("#states")).to_have_text("8")
    for key in ("ArrowRight", "Space"):
        page.get_by_role("application").press(key)
    expect(page.locator("#states")).to_have_text("7")
    floor = page.locator(".canvas .floor").bounding_box()
    for problems in (1, 0):  # A wall that shuts the start in, and then rubbed out again
        page.mouse.click(floor["x"] + floor["width"] / 6, floor["y"] + floor["height"] / 2)
        expect(page.locator(".launch .problem")).to_have_count(problems)
    press(page, "Train this design")
    expect(page.locator(".scoreboard li")).to_contain_text("4 steps")
    check_access(page)


def test_a_map_with_prizes_is_not_painted_without_them(visit):
    page, setup = visit("#design"), {"world": "walker", "map": ["a.S"], "marks": {"a": 5}}
    drafts = {"kind": "map", "map": setup}
    page.evaluate("drafts => sessionStorage.setItem('drafts', JSON.stringify(drafts))", drafts)
    page.reload()
    expect(page.locator("#states")).to_have_text("3")
    press(page, "Paint a new map")
    expect(page.get_by_role("application")).to_be_visible()


def test_compare(visit):
    page = visit("#compare?world=robot-lesson")
    page.get_by_label("Setting to vary").select_option("alpha")
    enter(page, "Values, with commas between", "0.2, 7")
    expect(page.locator(".toast")).to_contain_text("from 0 to 1")
    enter(page, "Values, with commas between", "0, 0.2")
    expect(page.locator(".verdict")).to_contain_text(re.compile("alpha=0.2.*clearly above alpha=0"))
    expect(page.locator(".figures tbody th")).to_have_text(["0", "0.2"])
    check_access(page)


def test_lessons(visit):
    page = visit("#lessons")
    check_access(page)
    page.get_by_role("button", name="Trial and error").click()
    expect(page.get_by_role("heading", name="You first")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_count(0)
    for key in ["Right"] * 2 + ["Down"] * 7 + ["Right"] * 5:
        page.keyboard.press(f"Arrow{key}")
    press(page, "Next")
    train_flat_out(page)
    press(page, "Next")
    page.reload()
    enter(page, "Your answer", "3")
    expect(page.locator(".task")).to_contain_text("Not quite")
    check_access(page)
    enter(page, "Your answer", str(ql.train("robot-lesson").evaluate().mean_length))
    press(page, "Finish")
    expect(page.get_by_role("button", name="Trial and error")).to_contain_text("Done")


def test_every_task_of_every_lesson_draws_its_panels(visit):
    page = visit("#lessons")
    for lesson in LESSONS.values():
        page.get_by_role("button", name=lesson.title).click()
        for task in lesson.tasks:
            expect(page.locator(".guide h2")).to_have_text(task.heading)
            expect(page.locator(".shelf > *")).to_have_count(
                len(task.panels.replace("/", "").split())
            )
            press(page, "Skip")


def test_keep_it(visit, tmp_path):
    page = visit("#watch?world=robot-lesson")
    press(page, "All settings")
    enter(page, "episodes", "60")
    expect(page).to_have_url(re.compile("world=robot-lesson&episodes=60$"))
    check_access(page)
    page.keyboard.press("Escape")
    train_flat_out(page)
    steps = page.inner_text("#steps")

    press(page, "Keep it")
    check_access(page)
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("^The run")).click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert f"{ql.load(file).steps:,}" == steps
    page.get_by_role("button", name="Show me the code").click()
    expect(page.locator("pre").last).to_have_text("qlearnlab train robot-lesson --episodes 60")

    by_link = visit("#" + page.url.split("#")[1])
    train_flat_out(by_link)
    expect(by_link.locator("#steps")).to_have_text(steps)
    by_link.get_by_label("World").select_option("maze")
    press(by_link, "Keep it")
    by_link.locator("input[type=file]").set_input_files(file)
    expect(by_link.locator("#steps")).to_have_text(steps)


def test_a_reload_a_dropped_connection_and_back_lose_nothing(visit):
    page, sockets = visit("#watch?world=maze"), []
    page.get_by_label("World").select_option("cliff")
    expect(page).to_have_url(re.compile("cliff"))
    go(page, "The table")
    page.get_by_label("World").select_option("windy")
    press(page, "Step")
    expect(page.locator("#steps")).to_have_text("1")
    page.go_back()
    expect(page).to_have_url(re.compile("#watch.world=windy"))

    page.route_web_socket("**", lambda socket: sockets.append((socket, socket.connect_to_server())))
    page.reload()
    expect(page.locator("#steps")).to_have_text("1")
    for end in sockets[0]:
        end.close()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    press(page, "Step")
    expect(page.locator("#steps")).to_have_text("2")


def test_a_bad_link_is_explained_as_text(visit):
    page = visit("#nowhere?world=<img src=x>")
    expect(page.locator(".toast")).to_contain_text("Unknown world '<img src=x>'")
    expect(page.get_by_label("World")).to_have_value("snake-repaired")


def test_a_shared_lab_shows_its_class_link(visit, open_lab):
    shared = open_lab(["192.0.2.7"])
    page = visit(at=shared)
    press(page, "Invite the class")
    expect(page.locator(".join")).to_have_text(shared.class_links[0])
