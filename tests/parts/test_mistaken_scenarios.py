"""What people get wrong in a scenario of parts, tried on the office."""

import logging
from pathlib import Path

import pytest
from psigene.study import Scenario, summarise
from psigene.testing import Mistake

OFFICE = (Path(__file__).parents[2] / "examples" / "office" / "office.toml").read_text(
    "utf-8"
)
PIPES = '[FloorHeating]\npipes = { zone = "core", source = "tank", %s }\n[Tank]'


def run(folder, *changes):
    text = OFFICE.replace("2026-01-01", '"1 h"').replace(
        'warm_up = "7 d"', 'backend = "python"'
    )
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return summarise(Scenario.load(folder.write("office.toml", text))).figures


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "occupants = 14",
            "setpoint = 24",
            "Zone.core.setpoint: .* overwrites it at time 0",
        ),
        (
            "[Tariff.tariff]",
            "[Tariff.tariff]\nprice = 5",
            "tariff.price: .* overwrites it",
        ),
        ("volume = 1 ", "volume = 300 ", "at most 50 m³, not 300"),
        ("rating = 24000", "rating = 24", "at least 100 W, not 24"),
        ("peak_power = 15000", "peak_power = 15", "at least 100 W"),
        (
            "thickness = 0.14",
            "thickness = 140",
            "wool.thickness: it must be at most 5 m",
        ),
        ("overhang = 0.8", "overhang = 800", "at most 20 m"),
        ("max_flow = 0.17", "max_flow = 600", "core_air: `max_flow` is in m³/s"),
        ('beyond = "ground", ', "", "beyond"),
        ("[Tank]", PIPES % 'floor = "north_roof"', "north_roof does not border on"),
        (
            "[Tank]",
            PIPES % 'floor = "core_floor", layers = 2',
            "pipes lies behind 5.22",
        ),
        ('import_price = "tariff"', 'import_price = "hours"', "a number or Tariff or"),
        ("0.17 }", "0.17, effectiveness = 85 }", "must be from 0 to 1\n"),
    ],
)
def test_a_slip_is_refused(folder, old, new, message):
    with pytest.raises(Mistake, match=message):
        run(folder, (old, new))


def test_a_part_can_be_switched_off_with_zero(folder):
    assert run(folder, ("peak_power = 15000", "peak_power = 0"))["pv_kwh"] == 0


def test_a_meter_finds_the_only_tariff(folder):
    unlinked = 'import_price = "tariff"', ""
    assert (
        run(folder, unlinked)
        == run(folder)
        != run(folder, unlinked, ("[Tariff.tariff]", ""))
    )
    with pytest.raises(
        Mistake, match=r"must name a Tariff .*\(at 2025-01-01 00:05:00\)"
    ):
        run(folder, unlinked, ("[Tariff.tariff]", "[Tariff.tariff]\n[Tariff.other]"))


@pytest.mark.parametrize(
    ("zone", "count"), [("Asia/Tokyo", 1), ("Europe/Rome", 0), ("UTC", 0)]
)
def test_weather_from_a_far_time_zone_is_told(folder, caplog, zone, count):
    with caplog.at_level(logging.WARNING, "psigene"):
        run(folder, ("default_step", f'timezone = "{zone}"\ndefault_step'))
    assert caplog.text.count("its noon is hours off") == count


def test_a_plot_of_everything_shows_what_moves(folder):
    text = OFFICE[: OFFICE.index("[record]")] + OFFICE[OFFICE.index("[Outdoors.") :]
    options = "--until 12h --warm-up 0s --backend python --plot all.svg"
    assert (
        folder.psigene("run", folder.write("o.toml", text), *options.split()).status
        == 0
    )
    assert "core.temperature" in folder.read("all.svg")
    assert "concrete.density" not in folder.read("all.svg")
