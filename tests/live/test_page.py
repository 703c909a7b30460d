"""The page in a real browser, against a real server and a running simulation."""

import os
import re
import shutil
import time
from contextlib import ExitStack
from datetime import datetime
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright
from psigene import Simulation
from psigene.live import serve

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

CLASSES = """
    from dataclasses import dataclass
    from typing import Literal

    @dataclass
    class Tank:
        level: float = 12.5
        target: float = 20.0
        batches: int = 1
        stirred: bool = False
        mode: Literal["fill", "drain"] = "fill"
        note: str = "clean"
"""

BINDINGS = """
    Bind DisplayAttribute
        target    = Tank
        attribute = level
        unit      = "m"
    End
    Bind DisplayAttribute
        target    = Tank
        attribute = note
    End
    Bind DisplaySlider
        target    = Tank
        attribute = target
        minimum   = 0
        maximum   = 50
        step      = 0.5
    End
    Bind DisplaySlider
        target    = Tank
        attribute = batches
        minimum   = 1
    End
    Bind DisplaySlider
        target    = Tank
        attribute = stirred
    End
    Bind DisplaySlider
        target    = Tank
        attribute = mode
    End
"""

# The height in pixels that a chart's line spans. Axes and grid are nearly grey.
LINE_HEIGHT = """canvas => {
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, width, height);
    const rows = new Set();
    for (let i = 0; i < data.length; i += 4)
        if (data[i + 3] > 200 && data[i + 2] - data[i] > 100) rows.add(Math.floor(i / 4 / width));
    return rows.size;
}"""

expect.set_options(timeout=15_000)


def eventually(condition):
    deadline = time.monotonic() + 15
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


class Visit:
    """A simulation of tanks, and someone who looks at it."""

    def __init__(self, page, tank_class):
        self.page, self.tank_class = page, tank_class
        self.errors, self.requests = [], []
        self.serving = ExitStack()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: self.errors.append(message.text))
        page.on("request", lambda request: self.requests.append(request.url))

    def start(self, *names, port=0, **settings):
        self.sim = sim = Simulation(speed=1, backend="python", **settings)
        tanks = [sim.add(self.tank_class(), name) for name in names]
        sim.every(0.05, lambda: None)
        self.url = self.serving.enter_context(serve(sim, port=port)).url
        runner = Thread(target=sim.run, daemon=True)
        runner.start()
        self.serving.callback(runner.join)
        self.serving.callback(sim.post, sim.stop)
        return tanks

    def open(self, *names, **settings):
        tanks = self.start(*names, **settings)
        self.page.goto(self.url)
        expect(self.page.locator(".card")).to_have_count(len(names))
        return tanks

    def set(self, tank, attribute, value):
        self.sim.post(lambda: setattr(tank, attribute, value))

    def card(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def input(self, name):
        return self.page.get_by_label(name, exact=True)

    def forgive(self, text):
        self.errors[:] = [each for each in self.errors if text not in each]


@pytest.fixture
def visit(browser, folder):
    """Every visit has to leave the console empty, and to stay at the page's origin."""
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        visit = Visit(context.new_page(), folder.load(CLASSES, BINDINGS).Tank)
        with visit.serving:
            yield visit
            visit.page.close()
    assert visit.errors == []
    origin = visit.url.rstrip("/") + "/"
    assert [url for url in visit.requests if not url.startswith(origin)] == []


def test_values_are_live(visit):
    (tank,) = visit.open("tank")
    level = visit.card("tank").locator(".reading", has_text="level")
    expect(level).to_have_text("level 12.5 m")
    visit.set(tank, "level", 31.26)
    expect(level).to_have_text("level 31.3 m")
    visit.set(tank, "level", float("nan"))
    expect(level).to_have_text("level – m")  # noqa: RUF001


def test_a_chart_follows_the_value(visit):
    (tank,) = visit.open("tank")
    canvas = visit.page.get_by_role("img", name="tank.level").locator("canvas")
    eventually(lambda: 0 < canvas.evaluate(LINE_HEIGHT) < 5)
    visit.set(tank, "level", 40.0)
    eventually(lambda: canvas.evaluate(LINE_HEIGHT) > 40)


def test_the_history_is_bounded(visit):
    visit.open("tank")
    times, levels = visit.page.evaluate("""async () => {
        const store = new (await import("./page/store.js")).Store();
        const levels = store.series("level");
        for (let time = 0; time <= 10000; time++)
            store.apply({ time, values: { level: time }, status: { time } });
        return [store.times, levels];
    }""")
    assert 1000 < len(times) <= 2000
    assert times == levels
    assert times[-1] == 10_000


def test_a_slider_overrides_until_it_is_released(visit):
    (tank,) = visit.open("tank")
    slider = visit.page.get_by_role("slider", name="tank.target")
    release = visit.page.get_by_role("button", name="Release tank.target")
    expect(slider).to_have_value("20")
    expect(release).to_be_hidden()
    slider.press("ArrowRight")
    expect(release).to_be_visible()
    assert tank.target == 20.5
    release.click()
    expect(release).to_be_hidden()
    visit.set(tank, "target", 7.0)
    expect(slider).to_have_value("7")


def test_a_switch_and_a_select_write(visit):
    (tank,) = visit.open("tank")
    visit.page.get_by_role("switch", name="tank.stirred").click()
    visit.page.get_by_role("combobox", name="tank.mode").select_option("drain")
    eventually(lambda: (tank.stirred, tank.mode) == (True, "drain"))


def test_a_refusal_shows_its_reason(visit):
    (tank,) = visit.open("tank")
    batches = visit.input("tank.batches")
    expect(batches).to_have_value("1")
    batches.fill("-3")
    with visit.page.expect_response("**/tank.batches") as answer:
        batches.press("Enter")
    refusal = visit.card("tank").get_by_role("alert")
    expect(refusal).to_have_text(answer.value.json()["detail"])
    expect(batches).to_have_value("1")
    assert tank.batches == 1
    visit.forgive(f"status of {answer.value.status}")
    batches.fill("3")
    batches.press("Enter")
    expect(refusal).to_have_count(0)


def test_pause_and_speed(visit):
    visit.open("tank")
    visit.page.get_by_role("button", name="Pause").click()
    expect(visit.page.locator("#state")).to_have_text("Paused")
    assert visit.sim.paused
    visit.page.get_by_label("Speed").select_option("60")
    visit.page.get_by_role("button", name="Resume").click()
    eventually(lambda: visit.sim.speed == 60 and not visit.sim.paused)
    expect(visit.page.get_by_role("timer")).to_contain_text(re.compile("00:0[1-9]:"))
    visit.set(visit.sim, "speed", 2.5)
    expect(visit.page.get_by_label("Speed")).to_have_value("2.5")


def test_the_date_is_the_simulations_in_any_time_zone(visit):
    visit.open("tank", start=datetime(2025, 1, 13, 23))
    expect(visit.page.get_by_role("timer")).to_have_text(
        re.compile(r"23:00:\d\d\s+Mon,? 13 Jan 2025")
    )


def test_lag_is_signed(visit):
    visit.open("tank")
    pace = visit.page.locator("#pace")
    expect(pace).to_contain_text("In sync")
    visit.sim.post(lambda: visit.sim.every(0.01, lambda: time.sleep(0.03)))
    expect(pace).to_contain_text(re.compile(r"Lagging [1-9][\d.]* s behind"))


def test_a_lost_connection_is_signed_and_made_again(visit):
    visit.open("tank")
    visit.serving.close()
    expect(visit.page.locator("#state")).to_contain_text("Connection lost")
    visit.start("vat", port=int(visit.url.rstrip("/").rpartition(":")[2]))
    expect(visit.card("vat")).to_contain_text("12.5")
    expect(visit.card("tank")).to_have_count(0)
    expect(visit.page.get_by_role("button", name="Pause")).to_be_enabled()
    visit.forgive("net::ERR_")


def test_cards_come_and_go_with_their_objects(visit):
    (tank,) = visit.open("tank")
    visit.sim.post(lambda: visit.sim.add(visit.tank_class(), "vat"))
    expect(visit.card("vat")).to_contain_text("12.5")
    visit.sim.post(lambda: visit.sim.remove(tank))
    expect(visit.page.locator("h2")).to_have_text(["vat"])


def test_a_hostile_name_stays_text(visit):
    name = "<img src=x onerror=alert(1)></h2>?a#b%20"
    (tank,) = visit.open(name)
    visit.set(tank, "note", "<b>bold</b>")
    expect(visit.page.locator("h2")).to_have_text(name)
    expect(visit.card(name)).to_contain_text("<b>bold</b>")
    expect(visit.page.locator("main img, main b")).to_have_count(0)
    visit.input(f"{name}.stirred").click()
    eventually(lambda: tank.stirred)


def test_of_a_thousand_objects_only_those_in_view_are_drawn(visit):
    tanks = visit.open(*(f"tank{number}" for number in range(1000)))
    first, last = visit.page.locator(".card").first, visit.page.locator(".card").last
    expect(first).to_contain_text("12.5")
    visit.set(tanks[-1], "level", 77.0)
    visit.set(tanks[0], "level", 33.0)
    expect(first).to_contain_text("33.0")
    assert "77.0" not in last.text_content()
    assert 0 < visit.page.locator("canvas").count() < 60

    last.scroll_into_view_if_needed()
    expect(last).to_contain_text("77.0")
    expect(first.locator("canvas")).to_have_count(0)

    visit.page.get_by_role("searchbox").fill("TANK500")
    expect(visit.page.locator("#count")).to_have_text("1 of 1000 objects")
    expect(visit.page.locator(".card:visible")).to_contain_text(["12.5"])
