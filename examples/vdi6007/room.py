"""Builds the five-node room of a case, and runs it for hourly means."""

import math

import numpy as np
from psigene import Simulation, Timeline
from psigene.building import ThermalNetwork

from generated.vdi6007 import (
    Coupling,
    Gain,
    Node,
    Outside,
    Plant,
    Thermometer,
    Ventilation,
)

from .case import Entry
from .inputs import ABSOLUTE_ZERO, Floats, Inputs

HOUR = 3600.0
# In seconds; each divides an hour.
INTERVALS = [60, 10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01]
ALLOWED_ERROR = 0.01, 1.0  # K and W


def daily(values: Floats) -> Timeline[float]:
    times = tuple(hour * HOUR for hour in range(24))
    return Timeline(times, tuple(values.tolist()), period=24 * HOUR)


class Room:
    def __init__(self, case: Entry, interval: float) -> None:
        self.case, self.inputs, self.interval = case, Inputs(case), float(interval)
        self.sim = Simulation()
        self.sim.service(ThermalNetwork).interval = self.interval
        self.initial = case["initial_temperature_C"].number(ABSOLUTE_ZERO)
        self.air = self.sim.add(Node(self.initial), "air")
        self.thermometer = self.sim.add(Thermometer(self.air, self.interval))
        self.interior_surface = self._add_walls()
        if case["ventilation"]:
            self._add_ventilation(case["ventilation"])
        self.plant = self._add_plant(case["hvac"]) if case["hvac"] else None

    def run(self) -> Floats:
        """Hourly means by day, hour and quantity: air in °C, then load in W."""
        days, totals = self.case["days"].count(), []
        self.sim.every(HOUR, lambda: totals.append(self._read_meters()))
        self.sim.run(until=days * 24 * HOUR)
        means: Floats = np.reshape(totals, (days, 24, 2)) / HOUR
        return means

    def _read_meters(self) -> tuple[float, float]:
        air, self.thermometer.degree_seconds = self.thermometer.degree_seconds, 0.0
        if self.plant is None:
            return air, 0.0
        energy, self.plant.energy = self.plant.energy, 0.0
        return air, energy

    def _add_walls(self) -> Node:
        """Add both walls and the gains, and return the interior surface."""
        add, inputs, exterior = self.sim.add, self.inputs, self.case["exterior"]
        outer_mass, outer = self._add_wall("exterior", inputs.exterior_area)
        _, inner = self._add_wall("interior", inputs.interior_area)
        facing = min(inputs.exterior_area, inputs.interior_area)
        add(Coupling(outer, inner, self.case["h_rad_W_per_m2K"].number(0) * facing))
        film = 1 / exterior["G_outside_W_per_K"].positive()
        resistance = exterior["R_rest_K_per_W"].number(0) + film
        outside = add(Outside(daily(inputs.equivalent_temperature())), "outside")
        add(Coupling(outer_mass, outside, 1 / resistance))
        for node, watts in zip((self.air, outer, inner), inputs.gains(), strict=True):
            add(Gain(daily(watts), node))
        return inner

    def _add_wall(self, name: str, area: float) -> tuple[Node, Node]:
        add, wall = self.sim.add, self.case[name]
        mass = add(Node(self.initial, wall["C_J_per_K"].positive()), name)
        surface = add(Node(self.initial), f"{name}_surface")
        add(Coupling(mass, surface, 1 / wall["R_K_per_W"].positive()))
        add(Coupling(surface, self.air, wall["h_conv_W_per_m2K"].positive() * area))
        return mass, surface

    def _add_ventilation(self, air: Entry) -> None:
        flow = self.inputs.hourly("ventilation_m3_per_h", low=0)
        flow *= air["kg_per_s_per_m3_per_h"].number(0) * air["cp_J_per_kgK"].number(0)
        outdoors = self.sim.add(Outside(daily(self.inputs.outdoor)), "outdoors")
        self.sim.add(Ventilation(daily(flow), self.air, outdoors))

    def _add_plant(self, hvac: Entry) -> Plant:
        nodes = {"air": self.air, "interior_surface": self.interior_surface}
        heating, cooling = hvac["heating_limit_W"], hvac["cooling_limit_W"]
        plant = Plant(
            daily(self.inputs.hourly("setpoint_C", low=ABSOLUTE_ZERO)),
            sensor=self.air,
            heats=nodes[hvac["heating_node"].choice(*nodes)],
            cools=nodes[hvac["cooling_node"].choice(*nodes)],
            max_heating=heating.number(0) if heating else math.inf,
            max_cooling=cooling.number(0) if cooling else math.inf,
            interval=self.interval,
        )
        return self.sim.add(plant, "plant")


def solve(case: Entry) -> dict[str, list[list[float]]]:
    """Run the room at ever shorter intervals, until the error is small enough.

    The error is proportional to the interval, so two runs give an estimate of it.
    """
    coarse, fine = INTERVALS[:2]
    rough = Room(case, coarse).run()
    while True:
        means = Room(case, fine).run()
        longest = (coarse - fine) / max(
            (abs(means - rough) / ALLOWED_ERROR).max(), 1e-9
        )
        if fine <= longest:
            return {"air_C": means[..., 0].tolist(), "load_W": means[..., 1].tolist()}
        if longest < INTERVALS[-1]:
            raise ValueError(f"this room needs steps below {INTERVALS[-1]} s")
        rough, coarse = means, fine
        fine = max(each for each in INTERVALS if each <= longest)
