"""Members of the user's that have the name of one that a pattern makes."""

import subprocess
import sys

import pytest
from psigene import Simulation

MACHINE = """
from dataclasses import dataclass

@dataclass
class Machine:
    state: str = "idle"
    interval: float = 0.5
    maximum: float = 9.0
    integral: float = 2.0
    event: str = "party"
    heat: float = 0.0
    busy: float = 0.0

    def init(self): raise ValueError
    def tally(self, dt): self.busy += dt * (self.state == "busy")
"""
ROWS = "transitions =; | busy | done | | 5 s |; | idle | busy | | 10 s |"
PID = "sensor = busy; setpoint = 1; actuator = heat; kp = 1; ki = 1"


def bind(header, lines, target="Machine"):
    return f"Bind {header}\ntarget = {target}\n" + lines.replace("; ", "\n") + "\nEnd\n"


def run(model, until=20):
    sim = Simulation(backend="python")
    machine = sim.add(model.Machine())
    sim.run(until=until)
    return machine


def test_all_open_clashes_are_told_with_both_ways_out(folder):
    machine = bind("StateMachine", "transitions =; | a | b | go | | self.hot |")
    refusal = folder.refusal(MACHINE, machine + bind("PIDControl", PID))
    for name in ("state", "interval", "maximum", "integral"):
        assert f"write `{name} = {name}`" in refusal
    assert "`Bind StateMachine as NAME`, or write `state = NAME`" in refusal
    assert "no member `hot`" in refusal and refusal.count("error:") == 5


def test_the_roles_can_be_bound_to_the_users_members(folder):
    tally = bind("ContinuousComputation", "compute = tally; interval = interval")
    model = folder.load(MACHINE, bind("StateMachine", f"state = state; {ROWS}") + tally)
    machine = run(model)
    assert (machine.state, machine.busy) == ("done", 5)
    assert model.Machine("busy").state == "busy"


def test_a_controller_can_keep_its_integral_in_the_users_attribute(folder):
    own = "interval = interval; maximum = maximum; integral = integral"
    machine = run(folder.load(MACHINE, bind("PIDControl", f"{PID}; {own}")), 2)
    assert (machine.integral, machine.heat) == (4, 5)


@pytest.mark.parametrize(
    "header, line", [("StateMachine as my", ""), ("StateMachine", "state = my_state")]
)
def test_the_two_can_be_kept_apart(folder, header, line):
    bindings = bind(header, f"{line}; initial = idle; {ROWS}")
    machine = run(folder.load(MACHINE, bindings))
    assert (machine.state, machine.my_state) == ("idle", "done")


def test_a_literal_is_clear_once_the_users_member_has_its_use(folder):
    hourly = bind("ContinuousComputation", "compute = tally; interval = 1 h")
    assert "has its own `interval`" in folder.refusal(MACHINE, hourly)
    own = bind("ContinuousComputation", "compute = tally; interval = interval")
    machine = folder.load(MACHINE, hourly + own).Machine()
    assert (machine.interval, machine.continuous_computation_interval) == (0.5, 3600)


@pytest.mark.parametrize(
    "classes, bindings, words",
    [
        (
            MACHINE.replace("interval", "my_interval"),
            bind("ContinuousComputation as my", "compute = tally"),
            "give the binding another name",
        ),
        (
            MACHINE.replace("interval", "pace"),
            bind("ContinuousComputation", "compute = tally")
            + bind("ConstantValue", "constant = interval; value = 5"),
            "write `interval = interval`",
        ),
        (
            """
            class Machine:
                def fire(self, event): pass
            class Loud(Machine):
                def fire(self, event): print(event)
            """,
            bind("StateMachine", "transitions =; | a | b | go |"),
            "write `fire = fire`",
        ),
        (
            MACHINE,
            bind("StateMachine", f"state = state; initial = busy; {ROWS}"),
            "gives the first state",
        ),
        (MACHINE, bind("StateMachine", f"state = state; {ROWS}") * 2, "twice"),
        (
            MACHINE.replace("@dataclass", "@dataclass(frozen=True)"),
            bind("StateMachine", f"state = state; {ROWS}"),
            "frozen",
        ),
    ],
)
def test_what_else_is_refused(folder, classes, bindings, words):
    assert words in folder.refusal(classes, bindings)


DOOR = """
class Door:
    state: str

    def fire(self, event: str, data: object = None) -> None:
        BODY

    def push(self) -> None:
        self.fire("push")
"""
OPENS = bind("StateMachine", "transitions =; | shut | ajar | push |", "Door")


@pytest.mark.parametrize("line", ["", "fire = fire\n"])
@pytest.mark.parametrize(
    "body", ["pass", '"""Take an event."""', "raise NotImplementedError('later')"]
)
def test_a_method_without_a_body_is_filled(folder, body, line):
    model = folder.load(DOOR.replace("BODY", body), OPENS.replace("End", line + "End"))
    door = Simulation().add(model.Door())
    door.push()
    assert door.state == "ajar"


def test_in_a_subclass_it_is_an_override_that_does_nothing(folder):
    classes = """
        class Bell:
            def ding(self): return "ding"
        class Mute(Bell):
            def ring(self): pass
    """
    model = folder.load(
        classes, bind("MethodAlias", "alias = ring; realName = ding", "Bell")
    )
    assert (model.Bell().ring(), model.Mute().ring()) == ("ding", None)


def test_the_documented_declaration_passes_mypy_and_create(folder):
    counter = """
    def knocks(self) -> int:
        raise NotImplementedError

    def three(self) -> int:
        return 3
"""
    alias = bind("MethodAlias", "alias = knocks; realName = three", "Door")
    folder.load(
        DOOR.replace("BODY", "raise NotImplementedError") + counter, OPENS + alias
    )
    folder.write(
        "main.py",
        """
        import generated.app
        from model import Door
        from psigene import Simulation

        door = Simulation().create(Door)
        door.push()
        assert (door.state, door.knocks()) == ("ajar", 3)
        """,
    )
    for command in (["main.py"], ["-m", "mypy", "--strict", "main.py"]):
        done = subprocess.run(
            [sys.executable, *command],
            cwd=folder.root,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
