"""The values that change, sampled once for however many listen."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self
from weakref import WeakValueDictionary

from ..runtime import Duration, Simulation, formulas, seconds
from .points import Point, Points, Value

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
    status: dict[str, Any]
    # A complete update has all readable points. The first one is complete, and so is
    # one after points have come or gone.
    complete: bool

    @cached_property
    def json(self) -> bytes:
        content = {each.name: getattr(self, each.name) for each in fields(self)}
        return json.dumps(content, separators=(",", ":")).encode()

    def then(self, later: "Update") -> "Update":
        if later.complete:
            return later
        return replace(later, values=self.values | later.values, complete=self.complete)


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

    def __init__(self, feed: "Feed", notify: Callable[[], object] | None) -> None:
        self._feed, self._notify = feed, notify
        self._update: Update | None = None
        self._arrived = threading.Condition()
        self.is_new = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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
        self.is_new = False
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
        self._reader = _Reader({})
        self._latest = Update(0.0, {}, [], {}, complete=True)

    @classmethod
    def of(cls, sim: Simulation) -> "Feed":
        """Return the feed of `sim`, which all of its listeners share."""
        return _feeds.get(id(sim)) or _feeds.setdefault(id(sim), cls(sim))

    def subscribe(self, notify: Callable[[], object] | None = None) -> Subscription:
        """Return a subscription. End it with its `close()`, or use it in a `with` statement.

        Its `take(timeout=0)` returns what has changed since the last call, or None if
        nothing has within that duration. `notify()` is called, in the simulation's
        thread, when there is something to take.

        An update has the `time`, the changed `values` by name, the names of all
        `overridden` points and the clock's `status`. If it is `complete`, it has every
        readable point.
        """
        subscription = Subscription(self, notify)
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

    def sample(self) -> None:
        """Internal: it belongs to the simulation's thread."""
        self._is_posted = False
        points, before = self._points.by_name, self._latest
        if is_renewed := points is not self._reader.points:
            self._reader = _Reader(points)
        values, old = self._reader.values(), before.values
        held = [point.name for point in self._reader.writable if point.overridden]
        status = status_of(self._sim)
        self._latest = update = whole = Update(
            status["time"], values, held, status, True
        )
        if not is_renewed:
            changed = {name: new for name, new in values.items() if new != old[name]}
            update = replace(whole, values=changed, complete=False)
        is_news = is_renewed or whole != before
        for subscription in self._subscriptions:
            if subscription.is_new or is_news:
                subscription.offer(whole if subscription.is_new else update)

    def _tick(self, done: threading.Event) -> None:
        while not done.wait(PERIOD):
            self.refresh()


_feeds: WeakValueDictionary[int, Feed] = WeakValueDictionary()


class _Reader:
    """Reads the same member of many objects in one loop."""

    def __init__(self, points: Mapping[str, Point]) -> None:
        self.points = points
        self.writable = [point for point in points.values() if point.writable]
        alike = defaultdict(list)
        for point in points.values():
            if point.readable:
                alike[point.member, point.type].append(point)
        self._groups = [
            (group, [each.name for each in group], [each.source for each in group])
            for group in alike.values()
        ]

    def values(self) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for group, names, objects in self._groups:
            try:
                found = formulas.read(objects, group[0].member)
                found = list(map(group[0].plain, found))
            except Exception:  # noqa: BLE001 - one by one, each reports its failure
                found = [point.read() for point in group]
            values.update(zip(names, found, strict=True))
        return values
