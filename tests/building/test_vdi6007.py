import json
import runpy
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from scipy.integrate import solve_ivp

CHECKOUT = Path(__file__).parents[2]


def command(path):
    return subprocess.run(
        [sys.executable, "-m", "examples.vdi6007", path],
        cwd=CHECKOUT,
        capture_output=True,
        text=True,
        check=False,
    )


def simulate(case, folder):
    """Run the example in this process, where one compiled program serves many rooms."""
    arguments = ["vdi6007", str(folder.write("case.json", json.dumps(case)))]
    with mock.patch.object(sys, "argv", arguments), redirect_stdout(StringIO()) as out:
        runpy.run_module("examples.vdi6007", run_name="__main__")
    return {name: np.array(days) for name, days in json.loads(out.getvalue()).items()}


@pytest.mark.parametrize("number", range(1, 13))
def test_published_case(number, shared, folder):
    case = json.loads((shared / f"vdi6007/case{number:02}.json").read_bytes())
    reference = case.pop("reference")
    result = simulate(case, folder)
    for name, days in reference.items():
        limit = np.full((3, 24), {"air_C": 0.15, "load_W": 1.5}[name])
        if (number, name) == (11, "load_W"):
            limit[1:, 9] = 5.5  # where heating turns into cooling
        deviation = abs(result[name][[0, 9, 59]] - [days["1"], days["10"], days["60"]])
        print(f"case {number}: {name} within {deviation.max():.4f}")
        np.testing.assert_array_less(deviation, limit)


def plant(heats, cools, heating=None, cooling=None):
    return {
        "heating_node": heats,
        "cooling_node": cools,
        "heating_limit_W": heating,
        "cooling_limit_W": cooling,
    }


def harsh_room(seed, hvac=None, capacity=3e5):
    """A light room with three facades, whose inputs all jump every hour."""
    random = np.random.default_rng(seed)

    def draw(low, high, *shape):
        return random.uniform(low, high, shape).tolist()

    def wall(area):
        return {
            "area_m2": area,
            "R_K_per_W": draw(5e-4, 4e-3),
            "C_J_per_K": capacity * draw(0.5, 2),
            "h_conv_W_per_m2K": draw(2, 5),
        }

    return {
        "days": 2,
        "initial_temperature_C": 12,
        "exterior": wall(draw(5, 20, 3))
        | {"R_rest_K_per_W": 0.01, "G_outside_W_per_K": 600},
        "interior": wall(draw(20, 90)),
        "h_rad_W_per_m2K": 5,
        "window": {
            "transparent_area_m2": draw(0, 6, 3),
            "g": 0.7,
            "convective_fraction": 0.1,
        },
        "sunblind": {"threshold_W_per_m2": 400, "factor_closed": 0.2},
        "equivalent_temperature": {
            "absorptance": 0.7,
            "h_conv_outside_W_per_m2K": 20,
            "h_rad_outside_W_per_m2K": 5,
            "weight_wall": [0.1, 0.2, 0.05],
            "weight_window": [0.25, 0.1, 0.2],
            "weight_ground": 0.1,
            "ground_C": 9,
            "long_wave": True,
            "sky_factor": 66,
        },
        "ventilation": {"kg_per_s_per_m3_per_h": 3.3e-4, "cp_J_per_kgK": 1005},
        "hvac": hvac,
        "hourly": {
            "outdoor_C": draw(-15, 30, 24),
            "gain_convective_W": draw(0, 3000, 24),
            "gain_radiative_W": draw(0, 3000, 24),
            "solar_window_W_per_m2": [[400, *row] for row in draw(0, 800, 3, 23)],
            "solar_wall_W_per_m2": draw(0, 800, 3, 24),
            "sky_radiation_W_per_m2": draw(200, 400, 24),
            "ventilation_m3_per_h": [0, *draw(0, 500, 23)],
            "setpoint_C": draw(16, 28, 24),
        },
    }


def forcing(case, now):
    """The equivalent temperature, and the gains of both surfaces and the air."""
    window, blind, out = (
        case["window"],
        case["sunblind"],
        case["equivalent_temperature"],
    )
    walls, inner = case["exterior"]["area_m2"], case["interior"]["area_m2"]
    area, to_air = sum(walls) + inner, window["convective_fraction"]
    film = out["h_conv_outside_W_per_m2K"] + out["h_rad_outside_W_per_m2K"]
    sky = out["sky_factor"] * now["sky_radiation_W_per_m2"] ** 0.25 - 273.15
    long_wave = (sky - now["outdoor_C"]) * out["h_rad_outside_W_per_m2K"] / film
    equivalent = out["weight_ground"] * out["ground_C"]
    gains = now["gain_radiative_W"] * np.array([sum(walls), inner, 0]) / area
    gains[2] = now["gain_convective_W"]
    for k, sun in enumerate(now["solar_window_W_per_m2"]):
        shade = blind["factor_closed"] if sun > blind["threshold_W_per_m2"] else 1
        power = sun * shade * window["g"] * window["transparent_area_m2"][k]
        spread = (1 - to_air) / (area - walls[k])
        gains += power * np.array(
            [spread * (sum(walls) - walls[k]), spread * inner, to_air]
        )
        short_wave = now["solar_wall_W_per_m2"][k] * out["absorptance"] / film
        equivalent += out["weight_wall"][k] * (
            now["outdoor_C"] + long_wave + short_wave
        )
        equivalent += out["weight_window"][k] * (now["outdoor_C"] + long_wave * shade)
    return equivalent, gains


def load(hvac, shortfall, response):
    """The ideal load, and the node that takes it."""
    if hvac is None:
        return 0, 0
    mode = "heating" if shortfall > 0 else "cooling"
    node = {"interior_surface": 1, "air": 2}[hvac[f"{mode}_node"]]
    limit = np.inf if hvac[f"{mode}_limit_W"] is None else hvac[f"{mode}_limit_W"]
    return np.clip(shortfall / response[node], -limit, limit), node


def equations(case, hour):
    """The rates of both masses' temperatures, and of the means of air and load."""
    now = {name: np.array(day)[..., hour] for name, day in case["hourly"].items()}
    outer, inner, fan = case["exterior"], case["interior"], case["ventilation"]
    g_out = 1 / (outer["R_rest_K_per_W"] + 1 / outer["G_outside_W_per_K"])
    g_e, g_i = 1 / outer["R_K_per_W"], 1 / inner["R_K_per_W"]
    g_ce = outer["h_conv_W_per_m2K"] * sum(outer["area_m2"])
    g_ci = inner["h_conv_W_per_m2K"] * inner["area_m2"]
    g_rad = case["h_rad_W_per_m2K"] * min(sum(outer["area_m2"]), inner["area_m2"])
    g_vent = now["ventilation_m3_per_h"] * np.prod(list(fan.values()))
    inverse = np.linalg.inv(
        [
            [g_e + g_ce + g_rad, -g_rad, -g_ce],
            [-g_rad, g_i + g_ci + g_rad, -g_ci],
            [-g_ce, -g_ci, g_ce + g_ci + g_vent],
        ]
    )
    equivalent, gains = forcing(case, now)

    def rates(_, state):
        e, i = state[:2]
        free = inverse @ np.add(gains, [g_e * e, g_i * i, g_vent * now["outdoor_C"]])
        power, node = load(case["hvac"], now["setpoint_C"] - free[2], inverse[2])
        se, si, air = free + power * inverse[node]
        return [
            (g_out * (equivalent - e) + g_e * (se - e)) / outer["C_J_per_K"],
            g_i * (si - i) / inner["C_J_per_K"],
            air / 3600,
            power / 3600,
        ]

    return rates


def exact_means(case):
    """The room's differential equations, solved without psigene."""
    masses, means = [case["initial_temperature_C"]] * 2, []
    for hour in range(24 * case["days"]):
        rates = equations(case, hour % 24)
        end = solve_ivp(
            rates, (0, 3600), [*masses, 0, 0], "LSODA", rtol=1e-9, atol=1e-9
        )
        masses = end.y[:2, -1]
        means.append(end.y[2:, -1])
    return np.transpose(means).reshape(2, -1, 24)


@pytest.mark.parametrize(
    ("seed", "hvac", "capacity"),
    [
        (1, None, 1e5),
        (2, plant("air", "air"), 1e6),
        (3, plant("interior_surface", "air", 800, 3000), 2e4),
        (4, plant("air", "interior_surface", 0, None), 5e5),
    ],
)
def test_a_harsh_room_matches_its_equations(seed, hvac, capacity, folder):
    case = harsh_room(seed, hvac, capacity)
    result, (air, power) = simulate(case, folder), exact_means(case)
    print(abs(result["air_C"] - air).max(), abs(result["load_W"] - power).max())
    np.testing.assert_allclose(result["air_C"], air, rtol=0, atol=0.03)
    np.testing.assert_allclose(result["load_W"], power, rtol=0, atol=3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"days": 1.5}, "`days` must be a whole number"),
        ({"interior": {}}, "`interior.area_m2` is missing"),
        ({"hourly": {"outdoor_C": [0] * 23}}, "has 23 entries, but needs 24"),
        ({"h_rad_W_per_m2K": "5"}, "`h_rad_W_per_m2K` must be a number"),
        ({"hvac": plant("floor", "air")}, '`hvac.heating_node` must be "air" or'),
    ],
)
def test_a_mistake_is_named(change, message, folder):
    done = command(folder.write("bad.json", json.dumps(harsh_room(0) | change)))
    assert (done.returncode, done.stdout) == (1, "")
    assert "bad.json: error: " in done.stderr
    assert message in done.stderr


def test_an_unreadable_file_is_named(folder):
    assert (
        "a.json:2:1: error: not JSON" in command(folder.write("a.json", "{\n,")).stderr
    )
    assert "b.json: error: " in command(folder.root / "b.json").stderr
