from psigene.compiled.report import explain

MODEL = """
from dataclasses import dataclass, field

@dataclass
class Outside:
    temperature: float = 0.0

@dataclass
class Window:
    mass: "Room"
    weather: Outside
    area: float = 2.0
    azimuth: float = 180.0
    g_value: float = 0.6
    power: float = 0.0

    def gain(self) -> float:
        return self.power

    def age(self) -> None:
        self.g_value *= 0.999

@dataclass
class Room:
    windows: list[Window] = field(default_factory=list)
    temperature: float = 20.0
    volume: float = 900.0
    setpoint: float = 20.0
    smooth: float = 0.0
    copy: float = 0.0
    price: float = 0.0
    total: float = 0.0
    a: float = 0.0
    b: float = 0.0
    c: float = 0.0

    def survey(self) -> None:
        self.age()
        self.total += self.gain()
"""
BINDINGS = {
    "Weather": "target = Outside",
    "SolarGain": "target = Window",
    "ThermalMass": "target = Room",
    "Schedule": "target = Room; attribute = setpoint; timetable =; |0:20|21|; |0:40|16|",
    "Filter": "target = Room; input = temperature; output = smooth; timeConstant = 1 h",
    "Pipe": "target = Room; source = smooth; sink = copy",
    "TwoPointControl": "target = Room; sensor = temperature; actuator = a",
    "PIDControl": "target = Room; sensor = temperature; actuator = b; kp = 1; ki = 1; kd = 1",
    "GenericControl": "target = Room; sensor = temperature; actuator = c; law = 2 * error",
    "TimeSeries": 'target = Room; attribute = price; column = "price"',
    "FollowRelation": "target = Room; relation = windows; operation = age",
    "FollowRelationAndSum": "target = Room; relation = windows; operation = gain",
    "ContinuousComputation": "target = Room; compute = survey",
}
NOT_PERIODIC = {"FollowRelation", "FollowRelationAndSum"}


def test_the_periodic_patterns_compile(folder, sim):
    text = "".join(f"Bind {name}; {roles}; End; " for name, roles in BINDINGS.items())
    app = folder.load(MODEL, text.replace("; ", "\n"))
    prices = folder.write("prices.csv", "time,price\n0,1\n7200,3\n")
    room = sim.add(app.Room(file=prices))
    room.windows.append(sim.add(app.Window(room, sim.add(app.Outside()))))
    verdicts = explain(sim).verdicts
    assert [each for each in verdicts if not each.compiles] == []
    assert len(verdicts) == len(BINDINGS.keys() - NOT_PERIODIC)
    sim.run(until=3600)
    assert sim.is_compiled == (sim.backend == "compiled")
    assert (room.price, room.setpoint) == (2, 16)
