"""When a kernel is made, and that a run stays responsive and punctual around it."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from psigene import Simulation
from psigene.compiled.engine import automatic
from psigene.compiled.engine.forecast import Forecast
from psigene.compiled.engine.launcher import Launcher
from psigene.compiled.llvm import cache, machine_code
from psigene.compiled.report import explain

TANKS = """
    class Tank:
        def __init__(self):
            self.level, self.calls = 2.0, 0

        def update(self, dt):
            self.level += 0.5 * dt
            self.calls += 1
"""
BINDING = """
    Bind ContinuousComputation
        target = Tank
        compute = update
        interval = 1 s
    End
"""


@pytest.fixture
def tank_class(folder):
    return folder.load(TANKS, BINDING).Tank


def python(folder, script, **environment):
    prologue = (
        "import sys; from psigene import Simulation; from generated.app import Tank\n"
    )
    return subprocess.run(
        [sys.executable, "-c", prologue + script],
        cwd=folder.root,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_short_script_never_meets_the_compiler(folder, tank_class):
    script = (
        "sim = Simulation(); sim.add(Tank()); sim.run(3600)\n"
        "print({'numba', 'llvmlite', 'psigene.compiled.engine.program'} & set(sys.modules))"
    )
    assert python(folder, script).stdout == "set()\n"


def test_auto_compiles_a_long_run(tank_class):
    sim = Simulation()
    tanks = [sim.add(tank_class()) for _ in range(100)]
    sim.run(until=2_000_000)
    assert sim.is_compiled
    assert {(tank.calls, tank.level) for tank in tanks} == {(2_000_000, 1_000_002.0)}
    assert type(tanks[0]) is tank_class
    assert "too little work" not in str(explain(sim))


def test_giving_up_in_a_short_run_does_not_bind_a_long_one(tank_class, monkeypatch):
    refusals = []

    def affords_all_but_once(forecast, translating, end):
        forecast.is_too_dear = not refusals
        refusals.append(end)
        return not forecast.is_too_dear

    monkeypatch.setattr(Forecast, "affords", affords_all_but_once)
    monkeypatch.setattr(automatic, "_PATIENCE", 1e9)
    sim = Simulation()
    for _ in range(100):
        sim.add(tank_class())
    sim.run(until=1_000_000)
    assert sim.is_compiled and len(refusals) > 1


SHOP = """
    import psigene

    class Shop:
        served = 0

        def open(self):
            while True:
                yield psigene.random_of(self).expovariate(1)
                psigene.spawn(self.serve)

        def serve(self):
            yield 0.5
            self.served += 1
"""
OPENING = "Bind Process\ntarget = Shop\nrun = open\nEnd"


def test_auto_compiles_a_long_run_of_processes(folder):
    sim = Simulation()
    shop = sim.add(folder.load(SHOP, OPENING).Shop())
    sim.run(until=10_000_000)
    assert sim.is_compiled
    assert shop.served == pytest.approx(10_000_000, rel=0.002)
    assert [str(each) for each in explain(sim).verdicts] == [
        "compiled  the process Shop.open",
        "compiled  the process Shop.serve",
    ]


def test_many_short_runs_repay_a_program_together(folder, tank_class):
    script = (
        "def is_compiled():\n"
        "    sim = Simulation(); [sim.add(Tank()) for _ in range(20)]\n"
        "    sim.run(10_000); return sim.is_compiled\n"
        "print(is_compiled(), any(is_compiled() for _ in range(1000)))"
    )
    cold = str(folder.root / "cache")
    assert python(folder, script, NUMBA_CACHE_DIR=cold).stdout == "False True\n"


def test_forks_of_a_short_run_come_to_start_in_machine_code(tank_class):
    sim = Simulation()
    for _ in range(20):
        sim.add(tank_class())
    sim.run(until=10)
    assert "too little work lies ahead" in str(explain(sim))

    def calls_in_machine_code():
        (fork := sim.fork()).advance(5000)
        return fork.engine.usage.machine_code.count

    assert any(calls_in_machine_code() == 20 * 5000 for _ in range(2000))


def test_auto_spares_the_compiler_a_model_that_cannot_gain(folder):
    log = "self.log.add(random.random()); self.log.clear()"
    body = f"def __init__(self): self.log = set()\n    def update(self, dt): {log}"
    folder.load(f"import random\nclass Tank:\n    {body}\n", BINDING)
    script = (
        "sim = Simulation(); [sim.add(Tank()) for _ in range(100)]\n"
        "sim.at(20_000, sim.stop); sim.run(10**9)\n"
        "print('psigene.compiled.engine.analysis' in sys.modules)\n"
        "print('psigene.compiled.engine.sampling' in sys.modules)"
    )
    assert python(folder, script).stdout == "False\nTrue\n"


def test_without_llvmlite_auto_stays_in_python_and_compiled_says_why(
    folder, tank_class
):
    script = (
        "sys.modules['llvmlite'] = None\n"
        "import psigene.compiled.engine.forecast as f; f.Forecast.repays_compiling = lambda *_: True\n"
        "sim = Simulation(); tank = sim.add(Tank()); sim.run(300_000)\n"
        "print(tank.calls, sim.is_compiled); Simulation(backend='compiled')"
    )
    done = python(folder, script)
    assert done.stdout == "300000 False\n"
    assert (
        "the compiled back end needs llvmlite: run `pip install llvmlite`"
        in done.stderr
    )


def test_a_damaged_or_unwritable_cache_only_costs_time(folder, tank_class):
    script = (
        "sim = Simulation(backend='compiled'); tank = sim.add(Tank()); sim.run(9)\n"
        "print(tank.calls, sim.is_compiled)"
    )
    cache = folder.root / "cache"
    assert python(folder, script, NUMBA_CACHE_DIR=str(cache)).stdout == "9 True\n"
    _, stored = every = sorted(cache.glob("psigene/*.o"))
    for each in every:
        each.write_bytes(each.read_bytes()[:-100])
    assert python(folder, script, NUMBA_CACHE_DIR=str(cache)).stdout == "9 True\n"
    blocked = str(stored / "below-a-file")
    assert python(folder, script, NUMBA_CACHE_DIR=blocked).stdout == "9 True\n"


@pytest.mark.parametrize("how", ["post", "interrupt"])
def test_an_endless_kernel_is_stopped_from_outside(tank_class, how):
    sim = Simulation(backend="compiled")
    tanks = [sim.add(tank_class()) for _ in range(5000)]
    sim.run(until=1)
    if how == "post":
        threading.Timer(0.1, sim.post, [sim.stop]).start()
        sim.run()
    else:
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            sim.run()
    assert sim.is_compiled
    sim.run(until=(end := int(sim.now) + 10))
    assert {tank.calls for tank in tanks} == {end}


def test_posts_are_answered_while_the_worker_compiles(tank_class, monkeypatch):
    answered, work = threading.Event(), machine_code._run_worker
    sim = Simulation(backend="compiled")

    def slow_worker(*job):
        sim.post(answered.set)
        assert answered.wait(30)
        return work(*job)

    monkeypatch.setattr(cache, "read", lambda path: b"")
    monkeypatch.setattr(machine_code, "_run_worker", slow_worker)
    monkeypatch.setattr(machine_code, "_loaded", {})
    tank = sim.add(tank_class())
    sim.run(until=5)
    assert (answered.is_set(), sim.is_compiled, tank.calls) == (True, True, 5)


def test_compiling_is_no_lag(tank_class, monkeypatch):
    launch = Launcher.launch
    monkeypatch.setattr(Launcher, "launch", lambda *a: time.sleep(0.5) or launch(*a))
    sim = Simulation(speed=10, backend="compiled")
    sim.add(tank_class())
    sim.run(until=2)
    assert (sim.is_compiled, sim.missed_deadlines) == (True, 0)


def test_reading_from_another_thread_changes_no_result(tank_class):
    sim = Simulation(backend="compiled")
    tanks = [sim.add(tank_class()) for _ in range(20)]
    sim.every(50, lambda: str(tanks[0].level))  # This needs Python.
    done, seen = threading.Event(), set()

    def watch():
        while not done.wait(0.0001):
            seen.update(tank.calls for tank in tanks)

    threading.Thread(target=watch).start()
    try:
        sim.run(until=500_000)
    finally:
        done.set()
    assert len(seen) > 2
    assert {tank.calls for tank in tanks} == {500_000}


def test_a_kernel_goes_on_where_one_has_just_ended(tank_class):
    sim = Simulation(backend="compiled")
    tank = sim.add(tank_class())
    sim.run(until=5)
    sim.add(object())
    sim.run(until=10)
    assert (tank.calls, sim.is_compiled) == (10, True)
