import re
import signal
import subprocess
import sys
import time
from array import array

import pandas
import pytest
from psigene.study import Recorder, Scenario
from psigene.study.plots import Trace

READERS = {"x.csv": pandas.read_csv, "x.parquet": pandas.read_parquet}


def heed_ctrl_c():
    """A job in the background starts with it ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_samples_start_at_time_zero(plant, backend):
    sim = Scenario.load(plant.scenario("[Tank.a]\n[Tank.b]\nlevel = 5")).build(
        backend=backend
    )
    recorder = Recorder(sim, ["b.mode", "Tank.*.level"], every=20)
    sim.run(40)
    assert list(recorder.to_dataframe().to_dict("list").items()) == [
        ("time", [0, 20, 40]),
        ("b.mode", ["FILL"] * 3),
        ("a.level", [0, 2, 4]),
        ("b.level", [5, 7, 9]),
    ]


def test_means_weigh_an_input_by_how_long_it_held(plant, backend):
    sim = Scenario.load(plant.scenario('[Tank.a]\n[Pipe.p]\nto = "a"')).build(
        backend=backend
    )
    recorder = Recorder(sim, ["p.flow", "a.mode"], every=40, mode="means")
    sim.at(10, lambda: setattr(sim["p"], "flow", 8), priority=2)
    sim.run(80)
    assert recorder.to_dataframe().to_numpy().tolist() == [
        [40, 6, "FILL"],
        [80, 8, "FILL"],
    ]


@pytest.mark.parametrize("name", READERS)
def test_a_long_run_records_every_number_by_default(plant, name, backend):
    plant.scenario('[record]\nevery = "10 s"\n[Tank.a]')
    outcome = plant.psigene(
        "run", f"--backend={backend}", "plant.toml", "--until", "3d", "--out", name
    )
    table = READERS[name](plant.root / name)
    assert "25921 rows" in outcome.out
    assert list(table) == ["time", "a.level", "a.bursts_at", "a.interval"]
    assert table["a.level"].tolist() == list(range(25921))


@pytest.mark.parametrize("name", READERS)
def test_an_exception_keeps_its_traceback_and_the_rows(plant, name, backend):
    plant.scenario("[Tank.a]\nbursts_at = 30")
    with pytest.raises(ValueError, match="burst"):
        plant.psigene(
            "run",
            f"--backend={backend}",
            "plant.toml",
            "--until",
            "1min",
            "--out",
            name,
        )
    assert READERS[name](plant.root / name)["a.level"].tolist() == [0, 1, 2]


def test_a_failure_before_the_first_row_spares_the_old_file(plant, backend):
    sim = Scenario.load(plant.scenario("[Tank.a]")).build(backend=backend)
    sim.at(0, lambda: 1 / 0)
    with (
        pytest.raises(ZeroDivisionError),
        Recorder(sim, out=plant.write("x.csv", "old")),
    ):
        sim.run(60)
    assert plant.read("x.csv") == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_paced_run_shows_fresh_rows_and_ends_on_a_signal(plant, number):
    plant.scenario("[Tank.a]")
    command = [sys.executable, "-m", "psigene", "run", "plant.toml", "--speed=100"]
    with subprocess.Popen(
        [*command, "--out=x.csv"],
        cwd=plant.root,
        preexec_fn=heed_ctrl_c,  # noqa: PLW1509
    ) as process:
        while process.poll() is None and not (plant.root / "x.csv").exists():
            time.sleep(0.02)
        process.send_signal(number)
    levels = pandas.read_csv(plant.root / "x.csv")["a.level"].tolist()
    assert process.returncode == 128 + number
    assert len(levels) >= 2 and levels == list(range(len(levels)))


def test_ctrl_c_before_the_first_row_spares_the_old_file(plant):
    script = """
    def interrupt():
        raise KeyboardInterrupt

    def build(sim):
        from generated.plant import Tank
        sim.add(Tank())
        sim.at(0, interrupt)
    """
    plant.write("script.py", script)
    plant.write("x.csv", "old")
    outcome = plant.psigene("run", "script.py", "--until=1h", "--out=x.csv")
    assert (outcome.status, plant.read("x.csv")) == (130, "old")
    assert "wrote" not in outcome.out


def test_formulas_stay_text(plant):
    plant.scenario('record.columns = ["*.label"]\n[Tank."=a"]\nlabel = "@b"')
    plant.psigene("run", "plant.toml", "--until", "0s", "--out", "x.csv")
    assert plant.read("x.csv") == "time,'=a.label\n0.0,'@b\n"


def test_a_plot_has_labelled_axes(plant, backend):
    plant.scenario('[Tank."$a"]')
    assert (
        plant.psigene(
            "run", f"--backend={backend}", "plant.toml", "--until=6h", "--plot=x.svg"
        ).status
        == 0
    )
    for label in "time (h)", "level (m)", "$a.level":
        assert label in plant.read("x.svg")


def test_a_thinned_line_keeps_its_peak():
    trace = Trace()
    for start in range(0, 100_000, 1000):
        times = array("d", range(start, start + 1000))
        trace.extend(times, [float(each == 43_211) for each in times])
    assert len(trace.points()) < 4200 and (43_211, 1) in trace.points()


@pytest.mark.filterwarnings("error")
def test_numbers_come_back_from_csv_to_the_last_digit(plant):
    sim = Scenario.load(plant.scenario("[Tank.a]")).build({"a.level": 0.1 + 0.2})
    with Recorder(sim, ["a.level"], every=1, out=plant.root / "x.csv") as recorder:
        sim.run(1)
    assert recorder.to_dataframe()["a.level"].tolist() == [0.1 + 0.2] * 2


def test_the_date_axis_follows_summer_time(plant):
    plant.scenario('start = 2025-03-30T00:00:00\ntimezone = "Europe/Berlin"\n[Tank.a]')
    plant.psigene("run", "plant.toml", "--until=6h", "--plot=x.svg")
    labels = re.findall(r"<!-- (\d\d:\d\d) -->", plant.read("x.svg"))
    assert labels[-1] == "07:00" and "02:00" not in labels
    assert "date (Europe/Berlin)" in plant.read("x.svg")


def test_a_fork_with_a_suspended_object_can_be_recorded(plant):
    sim = Scenario.load(plant.scenario("[Tank.a]\n[Tank.b]")).build()
    sim["a"].active_object.suspend()
    assert Recorder(sim.fork(), "*.level").every == 10
