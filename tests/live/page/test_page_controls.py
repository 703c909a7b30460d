"""What the page's controls write, and what they show."""

from brokers import wait_for
from playwright.sync_api import expect
from psigene import Duration
from psigene.live import Points, Publication, publish


def enter(box, text):
    box.clear()
    box.press_sequentially(text)
    box.press("Enter")


def middle_of(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, x, y, right, down):
    session = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
        finger = {"x": x + right * step / 5, "y": y + down * step / 5}
        fingers = [] if kind == "touchEnd" else [finger]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})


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
    wait_for(lambda: (tank.stirred, tank.mode) == (True, "drain"))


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


def test_a_number_box_takes_a_decimal_comma_and_refuses_the_rest(visit):
    (tank,) = visit.open("tank")
    inflow, refusal = visit.input("tank.inflow"), visit.card("tank").get_by_role(
        "alert"
    )
    expect(inflow).to_have_value("2")
    for text, reason in {
        "2x4": "“2x4” is not a number.",
        "": "Enter a number.",
        "1e999": "“1e999” is too large.",
        "1,500": "“1,500” could be 1500 or 1.5. Enter one of these.",
    }.items():
        enter(inflow, text)
        expect(refusal).to_have_text(reason)
        expect(inflow).to_have_value("2")
    assert not [url for url in visit.requests if url.endswith("inflow")]
    enter(inflow, "21,5")
    expect(inflow).to_have_value("21.5")
    assert tank.inflow == 21.5
    for text, reason in {
        "2,5": "“2,5” is not a whole number.",
        "1.000": "“1.000” could be 1000 or 1. Enter one of these.",
        "1e30": "“1e30” is too large.",
    }.items():
        enter(visit.input("tank.batches"), text)
        expect(refusal).to_have_text(reason)


def test_a_duration_is_typed_with_its_unit(visit):
    class Oven:
        rest: Duration = 60

    visit.open()
    oven, traits = Oven(), {"readable": True, "writable": True, "slider": True}
    visit.sim.post(
        lambda: publish(visit.sim.add(oven, "oven"), Publication("rest", **traits))
    )
    rest = visit.input("oven.rest")
    expect(rest).to_have_value("60")
    enter(rest, "15 min")
    expect(rest).to_have_value("900")
    assert oven.rest == 900


def test_a_finger_that_scrolls_leaves_a_slider_alone(phone):
    tank, *_ = phone.open("tank", "vat", "tub")
    slider = phone.input("tank.target")
    expect(slider).to_have_value("20")
    slider.scroll_into_view_if_needed()
    x, y = middle_of(slider)
    before = phone.page.evaluate("scrollY")
    swipe(phone.page, x + 100, y, right=0, down=-100)
    wait_for(lambda: phone.page.evaluate("scrollY") > before)
    phone.set(tank, "target", 7.0)
    expect(slider).to_have_value("7")
    assert not [url for url in phone.requests if url.endswith("target")]
    slider.hover()  # This waits until the page is at rest.
    swipe(phone.page, *middle_of(slider), right=100, down=0)
    wait_for(lambda: tank.target > 35)


def test_a_slider_that_is_dragged_away_and_back_follows_the_server(visit):
    (tank,) = visit.open("tank")
    slider, mouse = visit.input("tank.target"), visit.page.mouse
    visit.set(tank, "target", 25.0)
    expect(slider).to_have_value("25")
    slider.hover()
    x, y = middle_of(slider)
    mouse.down()
    mouse.move(x + 80, y)
    expect(slider).not_to_have_value("25")
    mouse.move(x, y)
    mouse.up()
    visit.set(tank, "target", 7.0)
    expect(slider).to_have_value("7")


def test_a_control_shows_only_what_the_server_has_confirmed(visit):
    visit.open("tank", paused=True)
    slider, speed = visit.input("tank.target"), visit.page.get_by_label("Speed")
    expect(slider).to_have_value("20")
    unanswered = []
    for path in "**/tank.target", "**/speed":
        visit.page.route(path, lambda route: unanswered.append(route))
    slider.press("End")
    speed.select_option("60")
    expect(slider).to_have_value("20")
    expect(speed).to_have_value("1")
    expect(visit.card("tank").locator(".control").first).to_have_text(
        "target 20.0", use_inner_text=True
    )
    unanswered[0].abort()
    unanswered[1].fulfill(status=502, body="<h1>Bad Gateway</h1>")
    expect(visit.page.get_by_role("alert")).to_have_text(
        [
            "The simulation cannot be reached (status 502).",
            "The simulation cannot be reached.",
        ]
    )
    visit.forgive("Failed to load resource")


def test_a_higher_priority_is_told(visit):
    (tank,) = visit.open("tank")
    point, card = visit.sim.service(Points).by_name["tank.target"], visit.card("tank")
    visit.sim.post(lambda: point.write(5, priority=3))
    expect(card.get_by_text("Held at priority 3")).to_be_visible()
    slider = visit.input("tank.target")
    slider.press("End")
    expect(slider).to_have_value("5")
    expect(card.get_by_text("has to wait").first).to_be_visible()
    visit.sim.post(lambda: point.release(priority=3))
    expect(slider).to_have_value("50")
    expect(card.get_by_text("has to wait").first).to_be_hidden()
    assert tank.target == 50


def test_a_key_moves_a_slider_that_is_out_of_view_from_its_true_value(visit):
    *_, tank = visit.open(*(f"tank{number}" for number in range(40)), paused=True)
    visit.input("tank39.target").evaluate("each => each.focus({preventScroll: true})")
    visit.page.keyboard.press("ArrowLeft")
    wait_for(lambda: tank.target != 20)
    assert tank.target == 19.5
