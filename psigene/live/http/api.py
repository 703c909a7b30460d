"""The routes of the HTTP API. They reach the model only through the thread bridge."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.types import Receive, Scope, Send

from ...runtime import Simulation
from ...support.diagnostics import suggest
from ..feed import Feed, status_of
from ..history import Record, Sampler
from ..points import Point, Points, Refused, write_all
from . import schema
from .access import Access
from .bridge import ThreadBridge
from .messages import (
    Advance,
    Advanced,
    Event,
    Excerpt,
    History,
    PointList,
    PointState,
    Speed,
    Status,
    Write,
    Writes,
    first_fault,
    parse,
    takes,
)
from .streams import Streams, history_json

MOST_STREAMS = 200

_FIELDS = [field for field in PointState.model_fields if field != "value"]
_POINT = "/api/points/{name:point}"
_WRITING = [404, 422, 500]
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _AnyText(PathConvertor):
    regex = r"[\s\S]*"


register_url_convertor("point", _AnyText())


class _Page(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_PAGE_HEADERS)
        return response


class Api:
    """The web application that reads and writes points, and controls the run."""

    def __init__(
        self,
        sim: Simulation,
        bridge: ThreadBridge,
        sampler: Sampler,
        streams: Streams,
        access: Access,
    ) -> None:
        self._sampler, self._streams = sampler, streams
        self._sim, self._bridge = sim, bridge
        self._points, self._feed = sim.service(Points), Feed.of(sim)
        self._advancing = asyncio.Lock()
        self._page = _Page(directory=Path(__file__).with_name("page"), check_dir=False)
        self._app = self._make_app(access)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A lockstep cycle skips FastAPI's layers, which cost more than a small step."""
        if (scope["method"], scope["path"]) != ("POST", "/api/advance"):
            return await self._app(scope, receive, send)
        try:
            response = await self.advance(Request(scope))
        except HTTPException as error:
            response = _json({"detail": error.detail}, error.status_code)
        await response(scope, receive, send)

    def _make_app(self, access: Access) -> FastAPI:
        app = FastAPI(
            title="psigene",
            version="1",
            docs_url=None,
            redoc_url=None,
            redirect_slashes=False,  # such a redirect would miss a proxy's path
            exception_handlers={RequestValidationError: _refuse_parameter},
        )
        # Each has a method, a path, an endpoint, a body, an answer and its own errors.
        routes: list[tuple[str, str, Callable[..., Any], Any, Any, list[int]]] = [
            ("POST", "/api/advance", self.advance, Advance, Advanced, [*_WRITING, 409]),
            ("GET", "/api/points", self.read_points, None, PointList, [404]),
            ("PUT", "/api/points", self.write_points, Writes, PointList, _WRITING),
            ("GET", _POINT, self.read_point, None, PointState, [404]),
            ("PUT", _POINT, self.write_point, Write, PointState, _WRITING),
            ("DELETE", _POINT, self.release_point, None, PointState, _WRITING),
            ("GET", "/api/history", self.history, None, History, [404, 422]),
            ("GET", "/api/stream", self.stream, None, Event, [422]),
            ("GET", "/api/status", self.status, None, Status, []),
            ("POST", "/api/pause", self.pause, None, Status, []),
            ("POST", "/api/resume", self.resume, None, Status, []),
            ("PUT", "/api/speed", self.set_speed, Speed, Status, [422]),
        ]
        for method, path, endpoint, body, answer, errors in routes:
            app.add_api_route(
                path,
                endpoint,
                methods=[method],
                operation_id=endpoint.__name__,
                response_model=answer,
                responses=schema.errors(errors),
                openapi_extra=body and takes(body),
            )
        schema.document(app, access)
        app.add_api_route("/", self._index, include_in_schema=False)
        app.mount("/page", self._page)
        return app

    async def advance(self, request: Request) -> Response:
        """Write, step a paused simulation, and read."""
        order = parse(request, Advance)
        async with self._advancing:
            return await self._change(lambda: self._advance(order))

    async def read_points(
        self, name: Annotated[list[str] | None, Query()] = None
    ) -> Response:
        """All points, or those named, at one moment."""
        return _json(await self._bridge.call(lambda: self._listing(name)))

    async def write_points(self, request: Request) -> Response:
        """Write all of the values or, if one is refused, none."""
        values = parse(request, Writes).values
        return await self._change(
            lambda: self._write(values), lambda: self._listing(list(values))
        )

    async def read_point(self, name: str) -> Response:
        return _json(await self._bridge.call(lambda: self._state(name)))

    async def write_point(self, name: str, request: Request) -> Response:
        """Hold the point at a value, against the model, until it is released."""
        value = parse(request, Write).value
        return await self._change(
            lambda: self._write({name: value}), lambda: self._state(name)
        )

    async def release_point(self, name: str) -> Response:
        """Hand the point back to the model."""
        return await self._change(
            lambda: self._release(name), lambda: self._state(name)
        )

    async def history(self, part: Annotated[Excerpt, Query()]) -> Response:
        """The past of the points named, or of all that are not free text."""
        record = self._streams.last_history or await self._bridge.call(self._record)
        names = dict.fromkeys(part.name or record.columns)
        for missing in (each for each in names if each not in record.columns):
            await self._bridge.call(partial(self._refuse_history, missing))
        content = await history_json(record.excerpt(part.since, part.samples), names)
        return Response(content, media_type="application/json")

    async def stream(self, history: bool = False) -> Response:
        """Server-sent events: all values, those that change, and how the run has ended.

        With `history`, a further last event has what `/api/history` would answer.
        """
        if len(self._bridge.streams) >= MOST_STREAMS:
            raise HTTPException(503, f"there are {MOST_STREAMS} streams already")
        # This fails if the simulation is not running, when no update would ever come.
        await self._bridge.call(lambda: None)
        return StreamingResponse(
            self._streams.events(history),
            media_type="text/event-stream",
            # Without the second header, nginx holds events back until a buffer is full.
            headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"},
        )

    async def status(self) -> Response:
        return _json(status_of(self._sim))

    async def pause(self) -> Response:
        return await self._control(self._sim.pause)

    async def resume(self) -> Response:
        return await self._control(self._sim.resume)

    async def set_speed(self, request: Request) -> Response:
        """Simulated seconds a second, or null for flat out."""
        speed = parse(request, Speed).value
        return await self._control(lambda: setattr(self._sim, "speed", speed))

    async def _index(self, request: Request) -> Response:
        return await self._page.get_response("index.html", request.scope)

    async def _control(self, act: Callable[[], None]) -> Response:
        return await self._change(act, lambda: status_of(self._sim))

    async def _change(self, *steps: Callable[[], object]) -> Response:
        """Take the steps between the same two events, and answer with the last result."""

        def work() -> object:
            results = [step() for step in steps]
            self._feed.refresh()
            return results[-1]

        return _json(await self._bridge.call(work))

    # In the simulation's thread

    def _advance(self, order: Advance) -> dict[str, Any]:
        sim = self._sim
        if not sim.paused:
            raise HTTPException(409, "only a paused simulation can be advanced")
        for name in order.read:
            self._find(name)
        self._write(order.write)
        goal = sim.now + order.seconds
        sim.advance(order.seconds)
        # The run has reached its `until`, so it is resumed to let it end.
        if sim.now < goal - 1e-6:
            sim.resume()
        # The points are looked up again, since some may have been removed meanwhile.
        points = self._points.by_name
        values = {n: points[n].read() if n in points else None for n in order.read}
        return {"time": sim.now, "values": values}

    def _write(self, values: dict[str, Any]) -> None:
        write_all((self._find(name), value) for name, value in values.items())

    def _release(self, name: str) -> None:
        if not (point := self._find(name)).writable:
            raise Refused(f"{name} is a sensor, so there is nothing to release")
        point.release()

    def _record(self) -> Record:
        self._sampler.sample()
        return self._sampler.record()

    def _refuse_history(self, name: str) -> None:
        self._find(name)
        raise Refused(f"{name} has no history, since it is free text or cannot be read")

    def _listing(self, names: list[str] | None) -> dict[str, Any]:
        chosen = self._points.by_name if names is None else names
        return {"time": self._sim.now, "points": list(map(self._state, chosen))}

    def _state(self, name: str) -> dict[str, Any]:
        point = self._find(name)
        return {key: getattr(point, key) for key in _FIELDS} | {"value": point.read()}

    def _find(self, name: str) -> Point:
        if point := self._points.by_name.get(name):
            return point
        help = suggest(name, self._points.by_name)
        problem = f"no point is named {name[:200]!r}"
        raise HTTPException(404, f"{problem}; {help}" if help else problem)


async def _refuse_parameter(_: Request, error: RequestValidationError) -> Response:
    return _json({"detail": first_fault(error.errors())}, 422)


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")
