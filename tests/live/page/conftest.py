"""A real browser, which looks at a real server and a running simulation."""

from contextlib import ExitStack, suppress
from threading import Thread

import pytest
from brokers import program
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
        inflow: float = 2.0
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
        attribute = inflow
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

PHONE = {
    "viewport": {"width": 375, "height": 600},
    "is_mobile": True,
    "has_touch": True,
}

expect.set_options(timeout=15_000)


class Visit:
    """A simulation of tanks, and someone who looks at it."""

    def __init__(self, context, tank_class):
        self.context, self.tank_class = context, tank_class
        self.errors, self.requests = [], []
        self.serving = ExitStack()
        context.on("weberror", lambda each: self.errors.append(str(each.error)))
        context.on("console", lambda message: self.errors.append(message.text))
        context.on("request", lambda request: self.requests.append(request.url))
        self.page = context.new_page()
        self.state = self.page.locator("#state")

    def start(self, *names, port=0, token=None, paused=False, step=0.05, **settings):
        self.sim = sim = Simulation(speed=1, backend="python", **settings)
        tanks = [sim.add(self.tank_class(), name) for name in names]
        sim.every(step, lambda: None)
        if paused:
            sim.pause()
        server = self.serving.enter_context(serve(sim, port=port, token=token))
        self.url, self.port = server.url, server.port
        runner = Thread(target=self._run, daemon=True)
        runner.start()
        self.serving.callback(runner.join)
        self.serving.callback(sim.post, sim.stop)
        return tanks

    def _run(self):
        with suppress(ZeroDivisionError):  # which some tests have the model raise
            self.sim.run()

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


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def tank_class(module_folder):
    return module_folder.load(CLASSES, BINDINGS).Tank


@pytest.fixture
def visit(browser, tank_class):
    yield from _visit(browser, tank_class)


@pytest.fixture
def phone(browser, tank_class):
    yield from _visit(browser, tank_class, **PHONE)


def _visit(browser, tank_class, **device):
    """Every visit has to leave the console empty, and to stay at the page's origin."""
    with browser.new_context(timezone_id="Asia/Tokyo", **device) as context:
        visit = Visit(context, tank_class)
        with visit.serving:
            yield visit
            errors = visit.errors.copy()
            context.close()
    assert errors == []
    assert [url for url in visit.requests if not url.startswith(f"{visit.url}/")] == []
