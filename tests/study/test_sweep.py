import csv
import io
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, redirect_stderr
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas
import pytest
from psigene.study import Scenario, sweep

HOUSE = Path(__file__).parents[2] / "examples/house/house.toml"
MODEL = """
import os, random, signal, time
from dataclasses import dataclass
from pathlib import Path

@dataclass
class Tank:
    rate: float = 1.0
    level: float = 0.0
    luck: float = 0.0
    trick: str = ""
    notes: str = ""

    def fill(self):
        self.level += self.rate * float(Path(__file__).with_name("gain.txt").read_text())
        self.luck = random.random()
        if self.level > 3 and self.trick:
            trick, self.trick = self.trick, ""
            getattr(self, trick)()

    def late(self):
        self.level += float(Path("late.txt").read_text())

    def absent(self):
        raise OSError(Path("absent.txt").absolute().as_posix(), object())

    def die(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def die_once(self):
        if not os.path.exists(self.notes):
            Path(self.notes).write_text("")
            self.die()

    def wait(self):
        Path(self.notes).write_text("")
        while not os.path.exists(self.notes + ".go"):
            time.sleep(0.02)
"""
SCENARIO = """
from model import Tank

until = 45
summary = {
    "every": 10,
    "last": {"final": "tank.level"},
    "area": {"integral": "tank.level"},
    "low": {"time": "tank.level", "below": "tank.rate", "by": -1.5},
    "high": {"time": "tank.level", "above": 3},
    "least": {"minimum": "tank.level"},
    "mean": {"mean": "tank.level"},
    "most": {"maximum": "tank.level"},
    "luck": {"increase": "tank.luck"},
}

def build(sim):
    tank = sim.add(Tank(), "tank")
    for at in (10, 20, 30, 40, 45):
        sim.at(at, tank.fill)
"""


@pytest.fixture
def tank(folder):
    folder.write("model.py", MODEL)
    folder.write("s.py", SCENARIO)
    folder.write("gain.txt", "1")
    folder.write("late.txt", "100")
    folder.sweep = lambda *more: folder.psigene("sweep", "s.py", "--out=t.csv", *more)
    folder.rows = lambda: list(csv.DictReader(io.StringIO(folder.read("t.csv"))))
    return folder


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_figures_are_those_worked_out_by_hand(tank):
    [row] = sweep(tank.root / "s.py", {"tank.rate": [1]}).rows
    names = ["last", "area", "low", "high", "least", "mean", "most", "error"]
    assert [row[name] for name in names] == [5, 80, 30, 5, 0, 80 / 45, 5, ""]


def test_list_grid_and_seeds_give_one_table_however_it_is_spread(tank):
    listed = "\ufeffPlan\r\nName;tank.level\r\n=a;-0,5\r\n;\r\nb;\r\n"
    (tank.root / "v.csv").write_bytes(listed.encode())
    options = ["--variants=v.csv", "--vary=tank.rate=1,2", "--seeds=2"]
    assert tank.sweep(*options, "--workers=1", "--plot=t.svg").status == 0
    assert tank.sweep(*options, "--workers=3", "--out=u.csv").status == 0
    assert (tank.root / "t.csv").read_bytes() == (tank.root / "u.csv").read_bytes()
    rows = tank.rows()
    assert [row["last"] for row in rows[::2]] == ["4.5", "9.5", "5.0", "10.0"]
    assert (rows[0]["name"], rows[0]["tank.level"]) == ("'=a", "-0.5")
    assert rows[0]["luck"] == rows[2]["luck"] != rows[1]["luck"]
    assert "8 variants" in tank.read("t.svg")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vary=tank.rat=1,2"], "did you mean `rate`"),
        (["--vary=tan.rate=1,2"], "did you mean `tank`"),
        (["--vary=tank.rate=1", "--vary=tank.rate=2"], "varied twice"),
        (["--seeds=0"], "no variants"),
        (["--variants=v.csv", "--out=v.csv"], "would replace"),
    ],
)
def test_mistakes_are_told_once_before_anything_runs(tank, options, message):
    tank.write("v.csv", "tank.rate\n1\n")
    outcome = tank.sweep(*options)
    assert outcome.status == 1 and outcome.err.count(message) == 1
    assert not list(tank.root.glob("t.csv*"))


@pytest.mark.parametrize(
    ("summary", "message"),
    [
        ("", "names no figures"),
        ("[summary]\nx = { mean = 'a.levl' }", "did you mean `level`"),
        ("[summary]\nx = { mean = '*.level' }", "not one number"),
        ("[summary]\nx = { average = 'a.level' }", "takes one of"),
        ("[summary]\nx = { time = 'a.level' }", "needs a limit"),
    ],
)
def test_a_summary_that_cannot_be_worked_out_is_refused(plant, summary, message):
    plant.scenario(f"[Tank.a]\n{summary}")
    outcome = plant.psigene("sweep", "plant.toml", "--seeds=2", "--until=1h")
    assert outcome.status == 1 and message in outcome.err


def test_a_terminal_gets_a_progress_bar(tank, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    sweep(tank.root / "s.py", seeds=2, workers=1)
    assert all(f"{done}/2" in terminal.getvalue() for done in range(3))


def test_variants_may_be_numpy_scalars(tank):
    rates = [np.float64(2), np.float32(0.5), np.int64(3), np.array(4.0)]
    variants = [{"tank.rate": rate, "seed": np.int64(1)} for rate in rates]
    results = sweep(tank.root / "s.py", variants=variants, workers=1)
    assert [row["last"] for row in results.rows] == [10.0, 2.5, 15.0, 20.0]


def test_failures_and_killed_workers_cost_only_their_own_rows(tank):
    tricks = "--vary=tank.trick=die,die_once,absent,late"
    outcome = tank.sweep(tricks, f"--vary=tank.notes={tank.root / 'died'}")
    assert outcome.status == 1 and (tank.root / "died").exists()
    assert [(row["last"], row["error"]) for row in tank.rows()] == [
        ("", "its worker died at every try"),
        ("5.0", ""),
        ("", "OSError: [Errno absent.txt] <object object>"),
        ("105.0", ""),
    ]


def test_a_finished_sweep_is_not_reused(tank):
    for _ in range(2):
        assert "0 reused" in tank.sweep("--seeds=1").out
    assert [path.name for path in tank.root.glob("*t.csv*")] == ["t.csv"]


@pytest.fixture
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_resumes(tank, number, outside):
    journal, waiting = tank.root / "t.csv.journal", outside / "waiting"
    tank.write("v.csv", f"tank.trick,tank.notes\nlate,\nwait,{waiting}\n")
    options = ["--variants=v.csv", "--workers=1", "--backend=python"]
    command = [sys.executable, "-m", "psigene", "sweep", "s.py", "--out=t.csv"]
    process = subprocess.Popen(command + options, cwd=tank.root, stderr=subprocess.PIPE)
    try:
        wait_for(lambda: waiting.exists() and journal.exists() and journal.read_text())
        assert "is writing t.csv" in tank.sweep("--seeds=1").err
    finally:
        process.send_signal(number)
    # The pipe ends only once the worker has, too.
    _, said = process.communicate(timeout=30)
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    assert not (tank.root / "t.csv").exists()
    if number == signal.SIGINT:
        assert b"t.partial.csv" in said and "105.0" in tank.read("t.partial.csv")
    journal.write_text(journal.read_text() + journal.read_text()[64:150])
    (outside / "waiting.go").touch()
    waiting.unlink()
    assert "1 reused" in tank.sweep(*options).out
    assert [row["last"] for row in tank.rows()] == ["105.0", "5.0"]


@pytest.mark.parametrize("change", ["none", "file", "database", "value"])
def test_what_keeps_an_interrupted_sweep_from_resuming(folder, monkeypatch, change):
    script = """
    import os
    from types import SimpleNamespace

    until = 1
    summary = {"level": {"final": "tank.level"}}

    def build(sim):
        tank = sim.add(SimpleNamespace(level=0.0, load=None), "tank")
        gain = float(os.environ["DATABASE"])
        sim.at(1, lambda: setattr(tank, "level", gain * float(tank.load.sum())))
    """

    def again(peak):
        loads = [pandas.Series([0] * 99 + [each] + [0] * 99) for each in (peak, 2, 3)]
        options = {"workers": 1, "out": folder.root / "t.csv"}
        results = sweep(folder.root / "s.py", {"tank.load": loads}, **options)
        return results.reused, [row["level"] for row in results.rows]

    terminal = io.StringIO()
    terminal.isatty = lambda: True
    # Ctrl-C comes as the progress bar counts the second variant.
    monkeypatch.setattr("tqdm.tqdm.update", Mock(side_effect=[None, KeyboardInterrupt]))
    folder.write("s.py", script)
    monkeypatch.setenv("DATABASE", "1")
    with redirect_stderr(terminal), pytest.raises(KeyboardInterrupt):
        again(1)
    if change == "file":
        folder.write("loads/new.txt", "")
    monkeypatch.setenv("DATABASE", "10" if change == "database" else "1")
    expected = {
        "none": (2, [1, 2, 3]),
        "file": (0, [1, 2, 3]),
        "database": (0, [10, 20, 30]),
        "value": (1, [5, 2, 3]),
    }
    assert again(5 if change == "value" else 1) == expected[change]


def test_failed_variants_spare_the_earlier_table_and_plot(tank):
    tank.write("t.csv", "old")
    tank.write("t.svg", "old")
    outcome = tank.sweep("--vary=tank.trick=late,absent", "--plot=t.svg", "--workers=1")
    assert (outcome.status, tank.read("t.csv"), tank.read("t.svg")) == (1, "old", "old")
    assert "wrote t.partial.csv\nwrote t.partial.svg" in outcome.out
    assert "105.0" in tank.read("t.partial.csv")


def test_the_table_spares_a_file_that_a_variant_opens(tank):
    (tank.root / "t.csv").symlink_to("late.txt")
    assert "which is an input" in tank.sweep("--vary=tank.trick=late").err
    assert tank.read("late.txt") == "100"


def test_remarks_pass_through_and_a_total_is_no_variant(tank):
    listed = "Remarks;name;tank.rate;Ref. no.\nas built;a;1;1,2\n;b;2,5;\n;Total;3,5;\n"
    tank.write("v.csv", listed)
    assert tank.sweep("--variants=v.csv", "--plot=t.svg", "--workers=1").status == 0
    found = [(row["Remarks"], row["Ref. no."], row["last"]) for row in tank.rows()]
    assert found == [("as built", "1,2", "5.0"), ("", "", "12.5")]


def test_a_total_may_be_marked_in_any_column_of_remarks(tank):
    tank.write("v.csv", "tank.rate,Remarks\n1,a\n1,Summe\n")
    assert tank.sweep("--variants=v.csv", "--workers=1").status == 0
    assert [row["Remarks"] for row in tank.rows()] == ["a"]


def test_a_point_among_semicolons_may_group_thousands(tank):
    tank.write("v.csv", "name;tank.rate\na;1.200\nb;800\n")
    assert "`1.200` is ambiguous" in tank.sweep("--variants=v.csv").err


@pytest.mark.parametrize(
    "heading", ["tank.rat", "tank_rate", "Rate (l/s)", "tank rat", "seeds", "last"]
)
def test_a_misspelt_heading_is_no_remark(tank, heading):
    tank.write("v.csv", f"tank.level,{heading}\n1,2\n")
    assert f"--variants {heading}:" in tank.sweep("--variants=v.csv").err


@pytest.mark.parametrize(
    ("state", "counting"),
    [
        ("class Log: count = 0", "Log.count += 1; return Log.count"),
        ("ids = itertools.count(1)", "return next(ids)"),
        ("ids = (n for n in range(1, 9))", "return next(ids)"),
        ("def log(a=[]): a.append(0); return a", "return len(log())"),
        ("log = functools.cache(lambda: [])", "log().append(0); return len(log())"),
        ("", "import late; late.log.append(0); return len(late.log)"),
        ("", "os.environ['N'] = n = os.getenv('N', '') + '.'; return len(n)"),
    ],
)
def test_each_variant_starts_from_fresh_state(tank, state, counting):
    tank.write("late.py", "log = []")
    code = f"import functools, itertools\n{state}\ndef count():\n    {counting}\n"
    tank.write("model.py", MODEL.replace("random.random()", "count()") + code)
    results = sweep(tank.root / "s.py", seeds=3, workers=1)
    assert [row["luck"] for row in results.rows] == [5, 5, 5]


def test_a_model_without_such_state_is_imported_once(plant, capfd):
    plant.write("tanks.py", plant.read("tanks.py") + "print('imported')")
    plant.psigene("generate")
    path = plant.scenario("summary.x = { final = 'a.level' }\n[Tank.a]")
    scenario = Scenario.load(path)
    capfd.readouterr()
    assert not sweep(scenario, {"a.level": [1, 2, 3]}, until=60, workers=1).failed
    assert capfd.readouterr().err.count("imported") == 1


def test_variants_of_the_house_share_one_kernel(folder, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder.root))
    vary = {"kitchen.setpoint": ["18", "20.5", "50"]}
    results = sweep(HOUSE, vary, until="1 d", backend="compiled", workers=2)
    # One is the exchange, and the other is the house.
    assert len(list(folder.root.glob("psigene/*.o"))) == 2
    cool, warm, refused = results.rows
    assert cool["energy_kwh"] < warm["energy_kwh"]
    assert cool["hours_too_cold"] > warm["hours_too_cold"]
    assert "at most 35" in refused["error"]


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler's address and its two workers, all started in a folder of their own."""
    from distributed import Client

    home = tmp_path_factory.mktemp("cluster")
    file = home / "scheduler.json"
    shared = ["--host=127.0.0.1", "--no-dashboard", f"--scheduler-file={file}"]
    shared.append("--dashboard-address=127.0.0.1:0")
    with ExitStack() as stack:

        def start(kind, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *shared]
            process = stack.enter_context(
                subprocess.Popen([*command, *options], cwd=home)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port=0")
        options = ["--no-nanny", "--nthreads=1", f"--local-directory={home}"]
        workers = [start("worker", *options) for _ in range(2)]
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, workers, home


def test_a_cluster_gives_the_same_table_though_a_worker_is_killed(tank, cluster):
    import psutil

    address, workers, home = cluster
    note = home / "waiting"
    tank.write("v.csv", f"tank.trick,tank.notes\nlate,\nabsent,\ndie,\nwait,{note}\n")
    command = [sys.executable, "-m", "psigene", "sweep", "s.py", "--variants=v.csv"]
    options = [f"--cluster={address}", "--out=u.csv"]
    with subprocess.Popen(command + options, cwd=tank.root) as process:
        try:
            wait_for(note.exists)
            busy = [w for w in workers if psutil.Process(w.pid).children()]
            os.kill(busy[0].pid, signal.SIGKILL)
            Path(f"{note}.go").touch()
            assert process.wait(60) == 1
        finally:
            process.kill()
    assert list(home.rglob("late.txt"))
    note.unlink()
    tank.sweep("--variants=v.csv")
    assert [row["last"] for row in tank.rows()] == ["105.0", "", "", "5.0"]
    assert (tank.root / "t.csv").read_bytes() == (tank.root / "u.csv").read_bytes()
    counting = MODEL.replace("random.random()", "len(LOG.append(0) or LOG)")
    tank.write("model.py", f"{counting}LOG = []")
    results = sweep(tank.root / "s.py", seeds=3, cluster=address)
    assert [row["luck"] for row in results.rows] == [5, 5, 5]


def test_the_house_and_its_weather_file_reach_a_cluster(shared, cluster):
    address, _, home = cluster
    weather = min(shared.rglob("*.epw")).resolve()
    vary = {"outside.file": [weather, "absent.epw"], "kitchen.setpoint": [18, 22]}
    options = {"until": "6 h", "backend": "compiled"}
    there = sweep(HOUSE, vary, cluster=address, **options)
    assert list(home.rglob(weather.name))
    assert there.failed == 2
    assert there.to_csv() == sweep(HOUSE, vary, workers=1, **options).to_csv()
