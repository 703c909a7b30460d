"""The example of a building that is a scenario file alone."""

import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from psigene import live
from psigene.compiled.report import explain
from psigene.study import Scenario

OFFICE = Path(__file__).parents[2] / "examples" / "office" / "office.toml"


def test_it_is_short_and_compiles_wholly():
    assert len(OFFICE.read_text("utf-8").splitlines()) < 150
    verdicts = explain(
        Scenario.load(OFFICE).build(backend="python", warm_up=0)
    ).verdicts
    assert len(verdicts) > 15
    assert [str(each) for each in verdicts if each.obstacles] == []


def test_a_sweep_shows_that_insulation_saves_heat(folder):
    options = "--until 2d --warm-up 0s --workers 1 --backend python --out table.csv"
    vary = "wool.thickness=0.02,0.3"
    assert folder.psigene("sweep", OFFICE, "--vary", vary, *options.split()).status == 0
    thin, thick = csv.DictReader(folder.read("table.csv").splitlines())
    assert float(thin["heat_kwh"]) > 1.1 * float(thick["heat_kwh"]) > 0
    assert float(thin["cost"]) > float(thick["cost"])


def test_a_set_point_written_over_http_is_reached():
    sim = Scenario.load(OFFICE).build(backend="python", warm_up=0)
    with (
        live.serve(sim) as server,
        httpx.Client(trust_env=False) as client,
        ThreadPoolExecutor() as pool,
    ):
        sim.pause()
        pool.submit(sim.run)
        try:
            client.put(f"{server.url}/api/points/east.setpoint", json={"value": 20})
            client.post(f"{server.url}/api/advance", json={"seconds": 12 * 3600})
        finally:
            sim.post(sim.stop)
    assert sim["east"].temperature == pytest.approx(20, abs=0.3)
    assert sim["west"].temperature < 19
