"""The past that the page's charts show, and its download."""

import csv
import math
import re
from datetime import datetime

import pytest
from brokers import wait_for
from playwright.sync_api import expect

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

# This notes all text that is drawn on a canvas, which is the labels of the axes.
NOTE_LABELS = """
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.labels = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        labels.add(text);
        fillText.call(this, text, ...rest);
    };
"""


def tide(visit, tank):
    """The level is 10 m at midnight, and 30 m at noon."""
    sim = visit.sim

    def move():
        tank.level = 20 - 10 * math.cos(math.tau * sim.now / 86_400)

    sim.post(lambda: sim.every(60, move))


def expect_readout(page, share, pattern, name="tank.level"):
    """Hover at this share of a chart's width."""
    chart = page.get_by_role("img", name=name)
    plot = chart.locator(".u-over")
    plot.hover(position={"x": share * plot.bounding_box()["width"], "y": 20})
    expect(chart.locator(".readout")).to_have_text(re.compile(pattern, re.DOTALL))
    expect(chart.locator(".readout")).to_be_visible()


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    with open(download.value.path(), newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_chart_follows_the_value(visit):
    (tank,) = visit.open("tank")
    canvas = visit.page.get_by_role("img", name="tank.level").locator("canvas")
    wait_for(lambda: 0 < canvas.evaluate(LINE_HEIGHT) < 5)
    visit.set(tank, "level", 40.0)
    wait_for(lambda: canvas.evaluate(LINE_HEIGHT) > 40)


def test_an_advance_is_a_curve_in_every_tab_and_span(visit):
    (tank,) = visit.open("tank", paused=True, step=60, start=datetime(2025, 1, 13))
    page, noon = visit.page, r"1[12]:\d\d:00 Mon,? 13 Jan 2025.level 30.0 m"
    tide(visit, tank)
    page.get_by_label("Advance by").select_option("1 d")
    page.get_by_role("button", name="Step").click()
    expect_readout(page, 0.5, noon)
    page.reload()
    expect_readout(page, 0.5, noon)
    tab = visit.context.new_page()
    tab.goto(visit.url)
    expect_readout(tab, 0.5, noon)
    tab.get_by_label("Span").select_option("Last hour")
    expect_readout(tab, 0.5, r"23:[23]\d:00 .*level 10.1 m")


def test_a_tap_reads_a_value_off(phone):
    phone.open("tank")
    chart = phone.page.get_by_role("img", name="tank.level")
    chart.locator(".u-over").tap()
    expect(chart.get_by_text("level 12.5 m")).to_be_visible()


def test_the_axes_of_a_new_chart_suit_the_simulation(visit):
    visit.page.add_init_script(NOTE_LABELS)
    (tank,) = visit.start("tank", paused=True, start=datetime(2025, 1, 13, 8))
    tank.level = 0.0
    visit.page.goto(visit.url)
    wait_for(lambda: {"08:00:00", "1 m"} <= set(visit.page.evaluate("[...labels]")))
    assert not {"100 m", "2026"} & set(visit.page.evaluate("[...labels]"))


@pytest.mark.parametrize(
    ("first", "second", "label"),
    [
        (1.0, 0.9999996, "1 m"),
        (1.0, math.nextafter(1, 0), "1 m"),
        (0.0, 22_000.0, "20,000 m"),
        (1e-9, 3e-9, "2e-9 m"),
        (1e22, 1e25, "1e25 m"),
    ],
)
def test_an_axis_suits_values_of_any_size(visit, first, second, label):
    visit.page.add_init_script(NOTE_LABELS)
    (tank,) = visit.start("tank", paused=True, step=1)
    visit.set(tank, "level", first)
    visit.sim.post(lambda: visit.sim.after(1, lambda: setattr(tank, "level", second)))
    visit.sim.post(lambda: visit.sim.advance(2))
    visit.page.goto(visit.url)
    wait_for(lambda: label in visit.page.evaluate("[...labels]"))


def test_a_choice_has_a_chart_and_a_column(visit):
    visit.page.add_init_script(NOTE_LABELS)
    (tank,) = visit.open("tank", paused=True, step=1)
    visit.sim.post(lambda: visit.sim.after(30, lambda: setattr(tank, "mode", "drain")))
    visit.page.get_by_role("button", name="Step").click()
    expect(visit.page.locator(".legend").last).to_have_text("mode")
    expect_readout(visit.page, 0.25, "mode fill", "tank.mode")
    expect_readout(visit.page, 0.75, "mode drain", "tank.mode")
    assert {"fill", "drain"} <= set(visit.page.evaluate("[...labels]"))
    first, *_, last = downloaded(visit.page)
    assert (first["tank.mode"], last["tank.mode"]) == ("fill", "drain")


def test_a_reload_keeps_what_was_chosen(visit):
    visit.open("tank", "vat", paused=True)
    page = visit.page
    page.get_by_label("Span").select_option("Last hour")
    page.get_by_label("Advance by").select_option("1 d")
    page.get_by_label("Filter").fill("vat")
    page.reload()
    expect(page.locator("#count")).to_have_text("1 of 2 objects")
    expect(page.get_by_label("Span")).to_have_value("3600")
    expect(page.get_by_label("Advance by")).to_have_value("1 d")


def test_the_download_is_safe_in_a_spreadsheet(visit):
    name = '=cmd|"a,b"'
    (tank,) = visit.open(name, paused=True, step=60, start=datetime(2025, 1, 13))
    tide(visit, tank)
    visit.sim.post(lambda: visit.sim.advance("12 h"))
    expect(visit.page.locator("#time")).to_have_text("12:00:00")
    first, *between, last = downloaded(visit.page)
    assert len(between) > 50
    assert (first["time"], first["date"]) == ("0", "2025-01-13 00:00:00")
    assert (last["time"], last["date"]) == ("43200", "2025-01-13 12:00:00")
    assert (last[f"'{name}.level"], last[f"'{name}.stirred"]) == ("30", "0")


def test_a_run_that_has_finished_keeps_its_values_and_charts(visit, house_process):
    process, visit.url = house_process("--until", "1 d")
    page = visit.page
    page.set_viewport_size({"width": 700, "height": 500})
    page.goto(visit.url)
    expect(visit.card("outside")).to_contain_text("°C")
    page.get_by_label("Speed").select_option("Unlimited")
    assert process.wait(30) == 0
    # The failed request shows that the page has noticed that nobody is there.
    with page.expect_event("requestfailed"):
        expect(visit.state).to_have_text("Run finished")
    expect(page.get_by_role("timer")).to_contain_text("14 Jan")
    rows = downloaded(page)
    assert len(rows) > 100 and rows[-1]["time"] == "86400"
    # This card was out of view for as long as there was a server.
    visit.card("meter").scroll_into_view_if_needed()
    energy = float(rows[-1]["meter.energy"])
    expect(visit.card("meter").locator(".value")).to_have_text(f"{energy:.1f}")
    expect_readout(page, 0.5, r"1[12]:.*energy [3-5]\d\.\d kWh", "meter.energy")
    expect(visit.state).to_have_text("Run finished")
    expect(visit.input("dining.setpoint")).to_be_disabled()
    visit.forgive("net::ERR_")
