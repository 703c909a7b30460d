"""Differential equations, against SciPy's best method at the same error."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from psigene import Simulation
from psigene.runtime import Backend
from scipy.integrate import solve_ivp
from scipy.sparse import diags_array

from generated.dynamics_model import Cell, Oscillator, Pendulum

from ..dynamics import DIFFUSION
from ..harness import Figure, ratio
from ..long_runs import seconds_of

COUNT = 1000
EXPLICIT, STIFF = ("RK45", "DOP853", "LSODA"), ("LSODA", "Radau", "BDF")
Rates = Callable[[float, Any], Any]


class Problem(NamedTuple):
    """SciPy's states go object by object, so that its Jacobian is banded."""

    label: str
    build: Callable[[], list[Any]]
    states: tuple[str, str]
    rates: tuple[str, str]  # methods of the objects; empty for the second state itself
    vectorised: Rates
    span: float
    methods: tuple[str, ...]
    at_least: float


def in_a_row(objects: list[Any]) -> list[Any]:
    """Each end is its own neighbour."""
    for at, each in enumerate(objects):
        each.left, each.right = objects[max(at - 1, 0)], objects[min(at + 1, COUNT - 1)]
    return objects


def pendulums() -> list[Any]:
    return in_a_row([Pendulum(math.sin(0.05 * at)) for at in range(COUNT)])


def cells() -> list[Any]:
    return in_a_row([Cell(1 + math.cos(math.pi * at / COUNT)) for at in range(COUNT)])


def differences(x: Any) -> Any:
    steps, result = x[1:] - x[:-1], np.zeros(COUNT)
    result[:-1] = steps
    result[1:] -= steps
    return result


def oscillate(now: float, y: Any) -> Any:
    x, speed = y.tolist()  # Floats are quicker than NumPy's scalars.
    return speed, 1000.0 * (1.0 - x * x) * speed - x


def swing(now: float, y: Any) -> Any:
    rates = np.empty_like(y)
    rates[::2], rates[1::2] = y[1::2], differences(y[::2]) - np.sin(y[::2])
    return rates


def react(now: float, y: Any) -> Any:
    u, v, rates = y[::2], y[1::2], np.empty_like(y)
    reaction = u * u * v
    rates[::2] = DIFFUSION * differences(u) + 1.0 + reaction - 4.0 * u
    rates[1::2] = DIFFUSION * differences(v) + 3.0 * u - reaction
    return rates


PROBLEMS = [
    Problem(
        "van der Pol",
        lambda: [Oscillator()],
        ("position", "speed"),
        ("", "force"),
        oscillate,
        20_000,
        STIFF,
        10,
    ),
    Problem(
        "pendulums",
        pendulums,
        ("angle", "speed"),
        ("", "torque"),
        swing,
        100,
        EXPLICIT,
        10,
    ),
    Problem(
        "stiff cells",
        cells,
        ("u", "v"),
        ("u_rate", "v_rate"),
        react,
        30,
        STIFF,
        -math.inf,
    ),
]


def states_of(problem: Problem, objects: list[Any]) -> Any:
    return np.array(
        [getattr(each, name) for each in objects for name in problem.states]
    )


def over_objects(problem: Problem) -> Rates:
    """The right-hand side of someone who keeps the model in its objects."""
    objects, (first, second) = problem.build(), problem.states
    one, other = (name and getattr(type(objects[0]), name) for name in problem.rates)

    def rates(now: float, y: Any) -> Any:
        values, result = iter(y.tolist()), []
        for each in objects:
            setattr(each, first, next(values))
            setattr(each, second, next(values))
        for each in objects:
            result += one(each) if one else getattr(each, second), other(each)
        return result

    return rates


def in_scipy(problem: Problem, rates: Rates, method: str, tolerance: float) -> Any:
    start, options = states_of(problem, problem.build()), dict[str, Any]()
    if len(start) > 2 and method == "LSODA":
        options = {"lband": 2, "uband": 2}
    elif len(start) > 2 and method in STIFF:
        band = diags_array([1.0] * 5, offsets=range(-2, 3), shape=(len(start),) * 2)
        options = {"jac_sparsity": band}
    span = 0, problem.span
    return partial(
        solve_ivp,
        rates,
        span,
        start,
        method,
        rtol=tolerance,
        atol=tolerance / 1000,
        **options,
    )


def error_of(found: Any, exact: Any) -> float:
    return float(np.abs(found - exact).max())


def in_psigene(problem: Problem, backend: Backend) -> tuple[float, Any]:
    """The best of two runs, so that compiling does not count."""
    times = []
    for _ in range(2):
        sim = Simulation(backend=backend)
        objects = [sim.add(each) for each in problem.build()]
        times.append(seconds_of(partial(sim.run, problem.span)))
    return min(times), states_of(problem, objects)


def under_way(problem: Problem) -> float:
    """The seconds for a span, once machine code has started. It takes about as many steps."""
    sim = Simulation(backend="compiled")
    for each in problem.build():
        sim.add(each)
    sim.run(problem.span)
    return min(seconds_of(partial(sim.advance, problem.span)) for _ in range(2))


def loosest_tolerance(problem: Problem, method: str, exact: Any, error: float) -> float:
    """The first, in steps of a third of a decade, at which SciPy is as exact."""
    for thirds in range(12, 37):
        tolerance = 10 ** (-thirds / 3)
        found = in_scipy(problem, problem.vectorised, method, tolerance)().y[:, -1]
        if error_of(found, exact) <= error:
            break
    return tolerance


def race(problem: Problem) -> Iterator[Figure]:
    exact = in_scipy(problem, problem.vectorised, problem.methods[1], 1e-11)().y[:, -1]
    python, found = in_psigene(problem, "python")
    compiled, again = in_psigene(problem, "compiled")
    if not np.array_equal(found, again):
        raise AssertionError(f"{problem.label}: the back ends give different results")
    error, pace = error_of(found, exact), under_way(problem)
    tolerances = {
        method: loosest_tolerance(problem, method, exact, error)
        for method in problem.methods
    }
    for style, rates in ("NumPy", problem.vectorised), ("loop", over_objects(problem)):
        theirs, method = min(
            (seconds_of(in_scipy(problem, rates, method, tolerance)), method)
            for method, tolerance in [*tolerances.items()] * 2
        )
        peer, label = {
            f"error {error:.0e}: {method}": theirs
        }, f"{problem.label}, {style}"
        target = problem.at_least if style == "NumPy" else -math.inf
        yield ratio(label, peer | {"Python": python})
        yield ratio(label, peer | {"compiled": compiled}, at_least=target)
        yield ratio(label, peer | {"under way": pace})


def measure(quick: bool) -> Iterator[Figure]:
    for problem in PROBLEMS:
        yield from race(problem._replace(span=problem.span / (5 if quick else 1)))
