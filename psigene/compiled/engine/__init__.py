"""Running compiled code within a simulation, and deciding when that pays."""

from ...runtime import Simulation
from .automatic import Automatic
from .insisting import Insisting
from .policy import Policy


def engine_for(simulation: Simulation) -> Policy:
    """The compile policy that the simulation's `backend` asks for."""
    policy = Insisting if simulation.backend == "compiled" else Automatic
    return policy(simulation)
