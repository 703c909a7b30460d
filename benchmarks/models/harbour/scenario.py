"""Four berths that are busy nine tenths of the time."""

from psigene import Simulation

from generated.harbour import Harbour

UNTIL = 12_000 * 86_400


def build(sim: Simulation) -> None:
    sim.add(Harbour(), "harbour")


def outcome(sim: Simulation) -> float:
    """The tonnes landed."""
    return sim["harbour"].landed
