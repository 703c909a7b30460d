"""The bodies of requests and answers, as the OpenAPI schema shows them."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeVar

from fastapi import HTTPException, Request
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    field_validator,
)

from ...runtime import seconds
from ..history import MOST_SAMPLES
from ..points import Value
from .guard import BODY

LONGEST_ADVANCE = 7 * 86_400
SLOWEST, FASTEST = 1e-6, 1e9


class Body(BaseModel):
    """The base of request bodies, which refuse unknown keys and loosely typed values."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


B = TypeVar("B", bound=Body)


class Write(Body):
    """A new value for one point."""

    value: Any


class Writes(Body):
    """New values for several points, by name."""

    values: dict[str, Any]


class Advance(Body):
    """One step in lockstep: write some points, advance the time, and read some points."""

    seconds: Annotated[
        float,
        Field(ge=0, le=LONGEST_ADVANCE, description='or text such as "15 min"'),
        BeforeValidator(seconds),
        WithJsonSchema(
            {"type": ["number", "string"], "minimum": 0, "maximum": LONGEST_ADVANCE}
        ),
    ]
    write: dict[str, Any] = Field(default_factory=dict, description="before the step")
    read: list[str] = Field(default_factory=list, description="after the step")


class Speed(Body):
    """Simulated seconds per second of wall time, or null to run flat out."""

    value: Annotated[float, Field(ge=SLOWEST, le=FASTEST)] | None


class Excerpt(BaseModel):
    """Which part of the history is asked for, in the query."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: list[str] = Field(default_factory=list, description="by default, all")
    since: float = Field(0, description="a simulated time, in seconds")
    samples: int = Field(MOST_SAMPLES, ge=2, description="the most to send")

    @field_validator("since", mode="before")
    @classmethod
    def _seconds(cls, since: str) -> float:
        try:
            return float(since)
        except ValueError:
            raise ValueError(
                "give the simulated time in seconds, as `time` in /api/status has it"
            ) from None


class PointState(BaseModel):
    """A point's description and its present value."""

    name: str
    object: str
    attribute: str
    type: Literal["float", "int", "bool", "str"]
    unit: str | None
    value: Value
    readable: bool
    writable: bool
    overridden: bool
    priority: int | None = Field(description="of the write that holds it; HTTP's is 8")
    minimum: float | None
    maximum: float | None
    step: float | None
    choices: list[str] | None
    shown: bool
    slider: bool


class PointList(BaseModel):
    """The state of points at one simulated time."""

    time: float
    points: list[PointState]


class Advanced(BaseModel):
    """The time after a step, and the values that were asked for."""

    time: float
    values: dict[str, Value]


class Status(BaseModel):
    """The simulation's clock, and how well it keeps up with the wall clock."""

    time: float
    date: str | None
    paused: bool
    speed: float | None
    lag: float
    in_sync: bool
    missed_deadlines: int


class History(BaseModel):
    """Samples of points, oldest first. Each list of values is as long as `times`."""

    times: list[float]
    values: dict[str, list[Value]]


class Ending(BaseModel):
    """How a run has ended."""

    reason: Literal["finished", "stopped", "failed"]
    message: str | None = Field(description="what the model raised")


class Event(BaseModel):
    """What has changed since the stream's previous event."""

    time: float
    values: dict[str, Value]
    overridden: list[str] = Field(description="all such points, changed or not")
    priorities: dict[str, int] = Field(description="of the writes that hold them")
    status: Status
    complete: bool = Field(description="whether `values` has every readable point")
    ending: Ending | None = Field(None, description="once the run has ended")
    history: History | None = Field(None, description="with `ending`, if asked for")


class Problem(BaseModel):
    """Why a request has failed."""

    detail: str


def parse(request: Request, kind: type[B]) -> B:
    """Unlike FastAPI's own parsing: strict, whatever the content type, and faster."""
    try:
        return kind.model_validate_json(request.scope[BODY])
    except ValidationError as error:
        raise HTTPException(422, first_fault(error.errors())) from None


def first_fault(faults: Sequence[Mapping[str, Any]]) -> str:
    place = ".".join(map(str, faults[0]["loc"])) or "the body"
    return f"{place}: {faults[0]['msg']}"


def takes(kind: type[Body]) -> dict[str, Any]:
    content = {"application/json": {"schema": kind.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}
