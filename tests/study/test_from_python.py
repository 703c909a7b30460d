"""Dates, durations as text, plots and reprs, as a script or a notebook meets them."""

from contextlib import chdir
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import nbclient
import psigene
import pytest
from matplotlib import pyplot
from nbformat import v4
from psigene.study import Recorder, Scenario, sweep
from psigene.testing import Mistake

# The clocks go back in the night to the 26th.
BERLIN = 'start = 2025-10-25T00:00:00\ntimezone = "Europe/Berlin"\n'
TANK = '[summary]\nlevel = { final = "a.level" }\n[Tank.a]\ninterval = "1 h"'


def recorded(plant, keys="", **options):
    sim = Scenario.load(plant.scenario(keys + TANK)).build()
    recorder = Recorder(sim, ["a.level", "a.mode"], "1 h", **options)
    sim.run("2 d")
    return recorder


@pytest.mark.parametrize(
    "key, options",
    [
        ("until = 2025-10-27\n", []),
        ('until = "2025-10-27 00:00"\n', []),
        ('until = "1 h"\n', ["--until", "2025-10-27"]),
        ("", ["--until", "2025-10-26T23:00Z"]),
    ],
)
def test_a_run_ends_at_a_date(plant, key, options):
    plant.scenario(BERLIN + key + TANK)
    outcome = plant.psigene("run", "plant.toml", "--out", "x.csv", *options)
    assert (outcome.status, outcome.err) == (0, "")
    assert plant.read("x.csv").splitlines()[-1].startswith(f"{49 * 3600}.0,49.0")


@pytest.mark.parametrize(
    "keys, options, words",
    [
        ("until = 2025-10-27\n", [], ["plant.toml:2", "needs a `start`"]),
        (BERLIN, ["--until", "2025-10-20"], ["--until", "before the start"]),
        ("start = 2025-10-25\n", ["--until", "2025-10-27T00:00Z"], ["time zone"]),
        ('until = "2025-13-01"\n', [], ["plant.toml:2", "takes a date"]),
    ],
)
def test_an_end_that_cannot_be_reached_is_refused(plant, keys, options, words):
    plant.scenario(keys + TANK)
    outcome = plant.psigene("run", "plant.toml", *options)
    assert outcome.status == 1
    assert [word for word in words if word not in outcome.err] == []


def test_a_sweep_takes_a_date_and_every_kind_of_duration(plant):
    intervals = ["30 min", timedelta(hours=1), 7200]
    path = plant.scenario(BERLIN + TANK)
    results = sweep(
        path, {"a.interval": intervals}, until=date(2025, 10, 27), workers=1
    )
    assert [row["level"] for row in results.rows] == [98, 49, 24]
    assert repr(results) == "<Results of 3 variants, 0 failed: level by a.interval>"


@pytest.mark.parametrize(
    "keys, start, expected",
    [
        (BERLIN, datetime(2025, 7, 1, 6), "2025-07-01T06:00:00+02:00"),
        (BERLIN, date(2025, 1, 1), "2025-01-01T00:00:00+01:00"),
        (BERLIN, datetime(2025, 7, 1, tzinfo=UTC), "2025-07-01T02:00:00+02:00"),
        (
            "start = 2025-01-01T00:00:00+05:00\n",
            "2025-07-01",
            "2025-07-01T00:00:00+05:00",
        ),
        ("", datetime(2025, 7, 1), "2025-07-01T00:00:00"),
    ],
)
def test_build_takes_a_start(plant, keys, start, expected):
    sim = Scenario.load(plant.scenario(keys + TANK)).build(start=start)
    assert sim.date.isoformat() == expected


def test_a_start_that_the_clocks_skip_is_refused(plant):
    with pytest.raises(Mistake, match="start: the clocks in Europe/Berlin skip"):
        Scenario.load(plant.scenario(BERLIN + TANK)).build(start="2025-03-30 02:30")


def test_a_duration_is_recorded_as_seconds_however_it_is_written(sim):
    @dataclass
    class Oven:
        rest: psigene.Duration = "5 min"

    oven = sim.add(Oven(), "oven")
    recorder = Recorder(sim, "oven.*", every="1 s")
    sim.at(1, lambda: setattr(oven, "rest", timedelta(minutes=1)))
    sim.run(1)
    assert recorder.to_dataframe()["oven.rest"].tolist() == [300, 60]


@pytest.mark.parametrize("name", [None, "x.csv", "x.parquet"])
def test_the_dates_of_a_table_follow_summer_time(plant, name):
    recorder = recorded(plant, BERLIN, out=name and plant.root / name)
    recorder.close()
    table = recorder.to_dataframe(dates=True)
    assert list(table) == ["a.level", "a.mode"]
    assert [str(each) for each in table.index[26:28]] == [
        "2025-10-26 02:00:00+02:00",
        "2025-10-26 02:00:00+01:00",
    ]
    assert table["a.level"].resample("D").count().tolist() == [24, 25]
    assert recorder.to_dataframe()["time"].iloc[-1] == 2 * 86400


def test_dates_need_a_start(plant):
    with pytest.raises(ValueError, match="start"):
        recorded(plant).to_dataframe(dates=True)


@pytest.mark.parametrize("name", [None, "x.csv"])
def test_a_plot_is_one_figure_of_pyplot(plant, name):
    pyplot.switch_backend("agg")
    with recorded(plant, out=name and plant.root / name) as recorder:
        (axes,) = recorder.plot()
    assert pyplot.get_fignums() == [axes.figure.number]
    pyplot.close(axes.figure)
    assert axes.get_ylabel() == "level (m)"
    assert axes.lines[0].get_xydata().tolist() == [[n, n] for n in range(49)]


def test_a_saved_plot_replaces_an_earlier_one_but_no_input(plant):
    picture, plan = plant.write("x.svg", "earlier"), plant.write("plan.svg", "input")
    sim = Scenario.load(plant.scenario(TANK)).build({"a.log": plan})
    recorder = Recorder(sim, "a.level")
    sim.run("3 h")
    recorder.plot(picture, title="Costs in $ and $")
    assert "Costs in $ and $" in picture.read_text()
    with pytest.raises(ValueError, match="which is an input"):
        recorder.plot(plan)
    assert plan.read_text() == "input"
    assert sorted(plant.root.glob("*.svg*")) == [plan, picture]
    assert pyplot.get_fignums() == []


def test_a_scenario_and_a_recorder_say_what_they_hold(plant):
    with chdir(plant.root), recorded(plant, out=Path("x.csv")) as recorder:
        assert repr(recorder) == (
            "<Recorder of a.level, a.mode: 49 samples every 1 h, in x.csv>"
        )
        plant.scenario('start = 2025-01-13\nuntil = "2 d"\n[Tank.a]\n[Tank.b]')
        assert repr(Scenario.load("plant.toml")) == (
            "<Scenario plant.toml, 2 objects of generated.plant, "
            "from 2025-01-13 00:00:00, until 2 d>"
        )


def test_a_notebook_shows_each_plot_once(plant):
    plant.scenario(TANK)
    cells = [
        (
            "from psigene.study import Recorder, Scenario\n"
            "sim = Scenario.load('plant.toml').build()\n"
            "recorder = Recorder(sim, 'a.level')\n"
            "sim.run('1 d')"
        ),
        "recorder.plot()",
        "recorder.plot()\nprint('not the last line')",
        "recorder.plot('x.png')",
    ]
    notebook = v4.new_notebook(cells=list(map(v4.new_code_cell, cells)))
    nbclient.execute(notebook, cwd=plant.root)
    pictures = [
        sum("image/png" in output.get("data", ()) for output in cell.outputs)
        for cell in notebook.cells
    ]
    assert pictures == [0, 1, 1, 0]


def test_check_finds_an_end_before_the_start(plant):
    plant.scenario(BERLIN + "until = 2024-10-27\n" + TANK)
    assert "before the start" in plant.psigene("check", "plant.toml").err
