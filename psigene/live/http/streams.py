"""The streams of server-sent events, which also tell how a run has ended."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from traceback import format_exception_only

from ...runtime import Simulation
from ..feed import Feed, to_json
from ..history import Record, Sampler
from .bridge import NEXT_RUN, ThreadBridge
from .messages import Ending

_HEARTBEAT = 1.0  # seconds
_MOST_LAST_VALUES = 500_000  # The process waits for these to be sent before it exits.


@dataclass(frozen=True)
class _End:
    ending: Ending
    history: Record
    moment: float = field(default_factory=monotonic)


class Streams:
    """Gives each client the updates of the feed, and then the end of the run."""

    def __init__(self, sim: Simulation, bridge: ThreadBridge, sampler: Sampler) -> None:
        self.wanting_history = 0  # of the open streams
        self._sim, self._bridge, self._sampler = sim, bridge, sampler
        self._feed = Feed.of(sim)
        self._end: _End | None = None

    @property
    def last_history(self) -> Record | None:
        """The history of the run that has ended, unless another is under way."""
        return self._end.history if self._end and not self._sim.is_running else None

    def note_end(self, error: BaseException | None, is_stopped: bool) -> None:
        """Take part in the run, as one of `Onlookers.on_end`."""
        # Two points may have come to have one name, which is then the error.
        with suppress(ValueError):
            self._feed.sample()
            self._sampler.sample()
        self._end = _End(_ending(error, is_stopped), self._sampler.record())

    async def events(self, with_history: bool) -> AsyncIterator[bytes]:
        bridge, news, told = self._bridge, asyncio.Event(), self._end
        bridge.streams.add(news)
        self.wanting_history += with_history
        try:
            with self._feed.subscribe(bridge.ring, _HEARTBEAT) as subscription:
                while True:
                    news.clear()
                    if update := subscription.take():
                        yield b"data: %b\n\n" % update.json
                    elif (end := self._end) and end is not told and self._is_final(end):
                        told = end
                        async for event in self._tell(end, with_history):
                            yield b"data: %b\n\n" % event
                    elif bridge.is_closed:
                        return
                    else:
                        await news.wait()
        finally:
            bridge.streams.discard(news)
            self.wanting_history -= with_history

    def _is_final(self, end: _End) -> bool:
        """A program may run the simulation in pieces, so another run gets time to begin."""
        has_waited = self._bridge.is_closed or monotonic() - end.moment > NEXT_RUN
        return has_waited and not self._sim.is_running

    async def _tell(self, end: _End, with_history: bool) -> AsyncIterator[bytes]:
        """The history comes in an event of its own, since it may be too long to arrive."""
        event = to_json(
            self._feed.unchanged.content | {"ending": end.ending.model_dump()}
        )
        yield event
        if with_history:
            names = end.history.columns
            most = max(_MOST_LAST_VALUES // (len(names) or 1), 2)
            history = await history_json(end.history.excerpt(0, most), names)
            yield b'%b,"history":%b}' % (event[:-1], history)


async def history_json(record: Record, names: Iterable[str]) -> bytes:
    """It is written point by point, so that other requests and the run can go on."""
    entries = []
    for name in names:
        entries.append(b"%b:%b" % (to_json(name), to_json(record.values(name))))
        await asyncio.sleep(0)
    return b'{"times":%b,"values":{%b}}' % (to_json(record.times), b",".join(entries))


def _ending(error: BaseException | None, is_stopped: bool) -> Ending:
    if isinstance(error, Exception):
        message = "".join(format_exception_only(error)).strip()
        return Ending(reason="failed", message=message)
    return Ending(reason="stopped" if error or is_stopped else "finished", message=None)
