"""The page's cards and its clock."""

import re
import time
from datetime import datetime

import httpx
from brokers import wait_for
from playwright.sync_api import expect


def test_values_are_live(visit):
    (tank,) = visit.open("tank")
    level = visit.card("tank").locator(".reading", has_text="level")
    expect(level).to_have_text("level 12.5 m")
    visit.set(tank, "level", 31.26)
    expect(level).to_have_text("level 31.3 m")
    visit.set(tank, "level", float("nan"))
    expect(level).to_have_text("level – m")  # noqa: RUF001


def test_pause_and_speed(visit):
    visit.open("tank")
    visit.page.get_by_role("button", name="Pause").click()
    expect(visit.page.locator("#state")).to_have_text("Paused")
    assert visit.sim.paused
    visit.page.get_by_label("Speed").select_option("60")
    visit.page.get_by_role("button", name="Resume").click()
    wait_for(lambda: visit.sim.speed == 60 and not visit.sim.paused)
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


def test_a_paused_simulation_is_stepped(visit):
    visit.open("tank", paused=True, step=60)
    step, timer = visit.page.get_by_role("button", name="Step"), visit.page.locator(
        "#time"
    )
    step.click()
    expect(timer).to_have_text("00:01:00")
    visit.page.get_by_label("Advance by").select_option("1 h")
    step.click()
    expect(timer).to_have_text("01:01:00")
    assert (visit.sim.now, visit.sim.paused) == (3660, True)
    visit.page.get_by_role("button", name="Resume").click()
    expect(step).to_be_disabled()


def test_the_house_shows_what_is_heated_and_is_filtered_by_words(visit, house_process):
    _, visit.url = house_process("--paused")
    order = {"seconds": 60, "write": {"kitchen.setpoint": 30, "hall.setpoint": 5}}
    httpx.post(f"{visit.url}/api/advance", json=order, timeout=20)
    visit.page.goto(visit.url)
    for room, state in ("kitchen", "on"), ("hall", "off"):
        heated = visit.card(room).locator(".reading", has_text="heated")
        expect(heated).to_have_text(f"heated {state}")
    for words in "kitchen temperature", " Temp  kitchen", "kitchen.temperature":
        visit.page.get_by_role("searchbox").fill(words)
        expect(visit.page.locator(".card:visible h2")).to_have_text(["kitchen"])
    visit.page.get_by_role("searchbox").fill("kitchen energy")
    expect(visit.page.locator("#count")).to_have_text("0 of 11 objects")
    visit.page.close()


def test_cards_come_and_go_with_their_objects(visit):
    (tank,) = visit.open("tank")
    visit.sim.post(lambda: visit.sim.add(visit.tank_class(), "vat"))
    expect(visit.card("vat")).to_contain_text("12.5")
    visit.sim.post(lambda: visit.sim.remove(tank))
    expect(visit.page.locator("h2")).to_have_text(["vat"])
    visit.forgive("status of 404")  # if its history was being asked for just then


def test_a_hostile_name_stays_text(visit):
    name = "<img src=x onerror=alert(1)></h2>?a#b%20"
    (tank,) = visit.open(name)
    visit.set(tank, "note", "<b>bold</b>")
    expect(visit.page.locator("h2")).to_have_text(name)
    expect(visit.card(name)).to_contain_text("<b>bold</b>")
    expect(visit.page.locator("main img, main b")).to_have_count(0)
    visit.input(f"{name}.stirred").click()
    wait_for(lambda: tank.stirred)


def test_of_a_thousand_objects_only_those_in_view_are_drawn(visit):
    tanks = visit.open(*(f"tank{number}" for number in range(1000)))
    first, last = visit.page.locator(".card").first, visit.page.locator(".card").last
    expect(first).to_contain_text("12.5")
    visit.set(tanks[-1], "level", 77.0)
    visit.set(tanks[0], "level", 33.0)
    expect(first).to_contain_text("33.0")
    assert "77.0" not in last.text_content()
    expect(first.locator("canvas").first).to_be_visible()
    assert visit.page.locator("canvas").count() < 60

    last.scroll_into_view_if_needed()
    expect(last).to_contain_text("77.0")
    expect(first.locator("canvas")).to_have_count(0)

    visit.page.get_by_role("searchbox").fill("TANK500")
    expect(visit.page.locator("#count")).to_have_text("1 of 1000 objects")
    expect(visit.page.locator(".card:visible")).to_contain_text(["12.5"])
