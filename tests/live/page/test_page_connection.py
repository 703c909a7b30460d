"""What the page says when the run ends or the server fails, and with many tabs."""

import signal
from functools import partial

import httpx
from brokers import wait_for
from playwright.sync_api import expect


def test_a_model_that_raised_is_told_with_its_last_values(visit):
    (tank,) = visit.open("tank")

    def overflow():
        tank.level = 99.0
        raise ZeroDivisionError("<b>dry</b>")

    visit.sim.post(lambda: visit.sim.after(0, overflow))
    expect(visit.state).to_have_text("Run failed")
    expect(visit.page.get_by_role("alert")).to_contain_text(
        "The model raised ZeroDivisionError: <b>dry</b>"
    )
    expect(visit.card("tank")).to_contain_text("99.0")


def test_a_step_that_fails_names_only_the_model(visit):
    visit.open("tank", paused=True)
    visit.sim.post(lambda: visit.sim.after(1, partial(divmod, 1, 0)))
    visit.page.get_by_role("button", name="Step").click()
    failure = visit.page.locator("#failure")
    expect(failure).to_contain_text("in divmod at t = 1 s")
    expect(failure).not_to_contain_text("posted")
    visit.forgive("status of 500")


def test_a_stopped_run_is_told_and_the_next_one_is_followed(visit):
    visit.open("tank")
    visit.serving.close()
    expect(visit.state).to_have_text("Run stopped")
    visit.start("vat", port=visit.port)
    expect(visit.card("vat")).to_contain_text("12.5")
    expect(visit.card("tank")).to_have_count(0)
    expect(visit.page.get_by_role("button", name="Pause")).to_be_enabled()
    visit.serving.close()
    visit.start("tub", port=visit.port, token="sesame")
    expect(visit.page.get_by_label("Token")).to_be_visible()
    visit.forgive("Failed to load resource")
    visit.forgive("Password forms")


def test_a_server_that_freezes_or_dies_is_told_in_sight(phone, house_process):
    process, phone.url = house_process()
    phone.page.goto(phone.url)
    phone.card("meter").scroll_into_view_if_needed()
    expect(phone.state).not_to_be_in_viewport()
    for sent, state in (
        (signal.SIGSTOP, "Not responding"),
        (signal.SIGKILL, "Connection lost, reconnecting"),
    ):
        process.send_signal(sent)
        expect(phone.state).to_have_text(state)
        expect(phone.state).to_be_in_viewport()
        expect(phone.input("dining.setpoint")).to_be_disabled()
    phone.forgive("net::ERR_")


def test_the_charts_make_up_for_a_lost_connection(visit):
    (tank,) = visit.open("tank", paused=True, step=60)
    visit.context.route("**/api/stream*", lambda route: route.abort())
    # A new tab takes the stream over, and its connection fails.
    visit.context.new_page().goto(visit.url)
    expect(visit.state).to_have_text("Connection lost, reconnecting")
    for level in 77.0, 12.5:
        visit.set(tank, "level", level)
        httpx.post(f"{visit.url}/api/advance", json={"seconds": "1 h"})
    visit.context.unroute_all()
    expect(visit.state).to_have_text("Paused")
    visit.page.bring_to_front()
    chart = visit.page.get_by_role("img", name="tank.level")
    chart.locator(".u-over").hover(position={"x": 40, "y": 20})
    expect(chart.locator(".readout")).to_contain_text("level 77.0 m")
    visit.forgive("net::ERR_")


def test_six_tabs_all_work(visit):
    (tank,) = visit.open("tank", paused=True)
    tabs = [visit.page, *(visit.context.new_page() for _ in range(5))]
    for tab in tabs[1:]:
        tab.goto(visit.url)
        expect(tab.locator("#state")).to_have_text("Paused")
    tabs[-1].get_by_label("tank.target", exact=True).press("End")
    wait_for(lambda: tank.target == 50)
    for tab in tabs:
        expect(tab.get_by_label("tank.target", exact=True)).to_have_value("50")
    tabs.pop().close()  # It had the stream.
    visit.set(tank, "level", 77.0)
    for tab in tabs:
        expect(tab.locator(".card")).to_contain_text("77.0")
