import re

import pytest
from psigene import Simulation

CLASSES = """
from dataclasses import dataclass, field

calls = []

@dataclass
class Pump:
    spares: list["Pump"] = field(default_factory=list)
    def log(self) -> None: calls.append("log")
    def turn(self) -> None: calls.append("turn")
    def wear(self) -> None: calls.append("wear")
    def ring(self) -> None: calls.append("ring")

class Spare(Pump):
    pass
"""
BINDINGS = """
Bind Alarm
    target = Pump
End
Bind ContinuousComputation as logging
    target = Pump
    compute = log
    priority = 10
    Except Spare
End
Bind ContinuousComputation
    target = Pump
    compute = turn
End
Bind Early
    target = Pump
End
"""


@pytest.fixture
def model(folder):
    head = "Category own\n ObjectType use target\n"
    folder.write(
        "patterns/Early.pedit",
        f"Pattern Early {head} SingleMethod use wear\n"
        " Apply ContinuousComputation as early\n"
        "  target = target\n  compute = wear\n  priority = 2\n End\nEnd\n",
    )
    folder.write("templates/Early.py.j2", "")
    folder.write(
        "patterns/Alarm.pedit",
        f"Pattern Alarm {head} SingleMethod implement preset init\nEnd\n",
    )
    folder.write(
        "templates/Alarm.py.j2",
        "def {{ init }}(self) -> None:\n"
        "    psigene.simulation_of(self).after(30, self.ring)\n",
    )
    return folder.load(CLASSES, BINDINGS)


def rows(folder, *options):
    status, out, err = folder.psigene("explain", "app.bind", *options)
    assert (status, err) == (0, "")
    lines = out.partition("\n\nBack end")[0].splitlines()
    return [re.sub(r"\s{2,}", " | ", line.strip()) for line in lines]


def test_roles_show_defaults_and_applied_patterns(folder, model):
    assert {
        "ContinuousComputation as logging (app.bind:6:6)",
        "compute | Pump.log()",
        "interval | Pump.logging_interval = 1 step | default, generated",
        "event | Pump.event | default, generated",
        "priority | 5 | default",
        "first | - | unbound",
        "Except | Spare",
        "wear | Pump.wear() | found by name",
        "applies ContinuousComputation as early",
    } <= set(rows(folder))


def test_the_order_told_is_the_order_run(folder, model):
    lines = rows(folder)
    table = lines[lines.index("Order in one instant") + 2 :]
    told = [row.split(" | ")[2].removesuffix("()") for row in table]
    sim = Simulation()
    pump = sim.add(model.Pump())
    sim.run(until=30)
    assert told == pump.log.__globals__["calls"] == ["wear", "turn", "ring", "log"]
    assert table[0].startswith("2 | Pump, Spare |")
    assert table[-1].startswith("10 | Pump |")


def test_a_priority_that_is_an_expression_is_not_guessed(folder, model):
    folder.load(CLASSES, BINDINGS.replace("10", "1 + len(self.spares)"))
    assert rows(folder)[-2].startswith("1 + len(self.spares) | Pump | log()")


def test_delayed_calls_and_timeouts_are_in_the_order(folder, model):
    folder.write(
        "templates/Alarm.py.j2",
        "def {{ init }}(self) -> None:\n"
        "    psigene.call_later(self.ring, delay=30, priority=1)\n",
    )
    machine = "Bind StateMachine\n target = Pump\n transitions =\n |on|off||9 s|\nEnd\n"
    folder.load(CLASSES, machine + BINDINGS)
    runs = [row.split(" | ")[2] for row in rows(folder)[-5:]]
    assert runs == ["ring", "wear()", "turn()", "timeout 'after 9 s'", "log()"]


def test_what_a_service_runs_is_listed_once_in_its_place(folder, model):
    mention = '{% do binding.mention(5, "Ledger.close()", "every day") %}\n'
    folder.write("templates/Early.py.j2", mention * 2)
    lines = rows(folder)
    assert [row.split(" | ")[2] for row in lines[-5:-2]] == [
        "wear()",
        "Ledger.close()",
        "turn()",
    ]
    assert lines[-4] == "5 | - | Ledger.close() | every day | a service"


def test_mermaid(folder, model):
    lines = rows(folder, "--mermaid")
    assert lines[0] == "classDiagram"
    assert "Spare : turn()" not in lines
    assert {
        "Pump <|-- Spare",
        'Pump --> "*" Pump : spares',
        "Pump : turn()",
        'class binding_4["Early"]',
        "binding_4 ..> Pump : target",
        "binding_4 ..> binding_5 : applies",
    } <= set(lines)


def test_mistakes_are_told_instead(folder, model):
    folder.write("app.bind", folder.read("app.bind").replace("= turn", "= turm"))
    status, out, err = folder.psigene("explain", "app.bind")
    assert (status, out) == (1, "")
    assert "did you mean `turn`?" in err
