"""The values that change, sampled once for however many listen."""

import json
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from time import monotonic
from typing import Any, Self
from weakref import WeakValueDictionary

from ..runtime import Duration, Simulation, seconds
from .points import Points, Value
from .reader import Reader

PERIOD = 0.1
"""Seconds of wall time between samples."""


@dataclass(frozen=True)
class Update:
    """What has changed since the previous sample.

    Subscribers share one update, so they must not change it.
    """

    time: float
    values: dict[str, Value]  # those that have changed
    # This lists every overridden point, changed or not.
    overridden: list[str]
    priorities: dict[str, int]  # of the writes that hold those points
    status: dict[str, Any]
    # A complete update has all readable points. The first one is complete, and so is
    # one after points have come or gone.
    complete: bool

    @property
    def content(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def json(self) -> bytes:
        return to_json(self.content)

    def then(self, later: "Update") -> "Update":
        if later.complete:
            return later
        return replace(later, values=self.values | later.values, complete=self.complete)


def to_json(content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()


def status_of(sim: Simulation) -> dict[str, Any]:
    try:
        date = sim.date.isoformat() if sim.start else None
    except OverflowError:
        date = None
    return {
        "time": sim.now,
        "date": date,
        "paused": sim.paused,
        "speed": sim.speed,
        "lag": sim.lag,
        "in_sync": sim.in_sync,
        "missed_deadlines": sim.missed_deadlines,
    }


class Subscription:
    """One listener's pending update, into which later ones are merged.

    Any thread may use it.
    """

    def __init__(
        self, feed: "Feed", notify: Callable[[], object] | None, heartbeat: float
    ) -> None:
        self._feed, self._notify, self._heartbeat = feed, notify, heartbeat
        self._offered = monotonic()
        self._update: Update | None = None
        self._arrived = threading.Condition()
        self.is_new = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_due(self) -> bool:
        """Whether it wants an update even if nothing has changed."""
        return self.is_new or monotonic() - self._offered >= self._heartbeat

    def take(self, timeout: Duration = 0) -> Update | None:
        """All that has changed since the last call; None if nothing has in time."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._update, seconds(timeout))
            update, self._update = self._update, None
        return update

    def close(self) -> None:
        self._feed.unsubscribe(self)

    def offer(self, update: Update) -> None:
        with self._arrived:
            waiting = self._update
            self._update = waiting.then(update) if waiting else update
            self._arrived.notify_all()
        self.is_new, self._offered = False, monotonic()
        if self._notify and not waiting:
            self._notify()


class Feed:
    """Samples the points every 100 ms of wall time, while it has subscribers.

    Made by `Feed.of`.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._points = sim, sim.service(Points)
        self._subscriptions: tuple[Subscription, ...] = ()
        self._lock = threading.Lock()
        self._deserted = threading.Event()
        self._is_posted = False
        self._reader = Reader({})
        self._latest = Update(0.0, {}, [], {}, status_of(sim), complete=True)

    @classmethod
    def of(cls, sim: Simulation) -> "Feed":
        """Return the feed of `sim`, which all of its listeners share."""
        return _feeds.get(id(sim)) or _feeds.setdefault(id(sim), cls(sim))

    def subscribe(
        self, notify: Callable[[], object] | None = None, heartbeat: float = math.inf
    ) -> Subscription:
        """Return a subscription. End it with its `close()`, or use it in a `with` statement.

        Its `take(timeout=0)` returns what has changed since the last call, or None if
        nothing has within that duration. `notify()` is called, in the simulation's
        thread, when there is something to take. After `heartbeat` seconds of wall time
        without a change, a running simulation gives an update all the same.

        An update has the `time`, the changed `values` by name, the names of all
        `overridden` points, their `priorities` and the clock's `status`. If it is
        `complete`, it has every readable point.
        """
        subscription = Subscription(self, notify, heartbeat)
        with self._lock:
            if not self._subscriptions:
                self._deserted = done = threading.Event()
                threading.Thread(target=self._tick, args=[done], daemon=True).start()
            self._subscriptions += (subscription,)
        self.refresh()
        return subscription

    def unsubscribe(self, gone: Subscription) -> None:
        """Internal: a subscription calls it as it closes."""
        with self._lock:
            self._subscriptions = tuple(s for s in self._subscriptions if s is not gone)
            if not self._subscriptions:
                self._deserted.set()

    def refresh(self) -> None:
        """From any thread: have the points sampled before the next event, as after a write."""
        if self._subscriptions and not self._is_posted:
            self._is_posted = True
            self._sim.post(self.sample)

    @property
    def unchanged(self) -> Update:
        """Internal: an update which says that all is as in the latest."""
        return replace(self._latest, values={}, complete=False)

    def sample(self) -> None:
        """Internal: it belongs to the simulation's thread."""
        self._is_posted = False
        if not self._subscriptions:
            return
        points, before = self._points.by_name, self._latest
        if is_renewed := points is not self._reader.points:
            self._reader = Reader(points)
        values, old = self._reader.values(), before.values
        held = self._reader.priorities()
        status = status_of(self._sim)
        self._latest = update = whole = Update(
            status["time"], values, list(held), held, status, True
        )
        if not is_renewed:
            changed = {name: new for name, new in values.items() if new != old[name]}
            update = replace(whole, values=changed, complete=False)
        is_news = is_renewed or whole != before
        for subscription in self._subscriptions:
            if is_news or subscription.is_due:
                subscription.offer(whole if subscription.is_new else update)

    def _tick(self, done: threading.Event) -> None:
        while not done.wait(PERIOD):
            self.refresh()


_feeds: WeakValueDictionary[int, Feed] = WeakValueDictionary()
