from datetime import datetime

import pytest
from psigene import Simulation


@pytest.fixture
def load_at(folder):
    def run(text, until=1800, roles="", start=None):
        app = folder.load(
            "class Boiler:\n    load: float = 0.0\n",
            f'Bind TimeSeries\ntarget = Boiler\nattribute = load\ncolumn = "load"\n{roles}\nEnd\n',
        )
        file = folder.root / "load.csv"
        file.write_bytes(text.encode())
        sim = Simulation(start=start)
        boiler = sim.add(app.Boiler(file=file))
        sim.run(until=until)
        return boiler.load

    return run


@pytest.mark.parametrize(
    "text",
    [
        "time,load\n0,1.5\n3600,2.5\n",
        "\ufeffTIME;Load\r\n0;1,5\r\n;\r\n\r\n3600;2,5\r\n",
        "Boiler, east\nSite\tA\n\ntime\tload\n0 s\t1.5\n1 h\t2.5",
        '"load","time"\n"1,5","0:00"\n"2,5","1:00"\n',
        "time (h),load\n0,1.500\n1,2.5\n",
        "when,load\n2024-01-02 23:00,1.5\n2024-01-03,2.5\n",
        "Date;Time;load\n01.02.2024;23:00;1,5\n01.02.2024;24:00;2,5\n",
        "date,load\n1/13/2024 12:00 PM,1.5\n1/13/2024 1:00 PM,2.5\n",
        "time,load\n2024-03-31T01:00+01:00,1.5\n2024-03-31T03:00+02:00,2.5\n",
    ],
)
def test_forms(load_at, text):
    assert load_at(text) == 2.0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time;load\n0;1\n9;1.234\n", 'line 3: `1.234` is ambiguous.*decimal = ","'),
        ("time,load\n01/02/2024,1\n", "line 2: `01/02/2024` is amb.*dateOrder = DMY"),
        ("time,load\n0,1\n\n9,n/a\n", "line 4: `n/a` is not a number"),
        ("time,load\n0,1\n9,\n", "line 3: an empty cell"),
        ("time,load\n0,1\n0,2\n", "line 3: `0` is not later"),
        ("time,load\n0,1\n9,2,5\n", "line 3: this row has 3 cells"),
        ("time,lood\n0,1\n", "line 1: no columns are named `load` among.*lood"),
        ("time,load\n45292,1\n45292.5,2\n", "line 2: `45292` under `time` has no"),
        ("date,load\n45292,1\n", "line 2: `45292` under `date` has no unit"),
        ('time,load,note\n0,1,"a\n9,2,b\n', "line 2: check the quotes"),
    ],
)
def test_refusals(load_at, text, message):
    with pytest.raises(ValueError, match=f"load.csv, {message}"):
        load_at(text)


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        ('decimal = ","\ndateOrder = MDY', 1234),
        ('decimal = "."\ndateOrder = DMY\ninterpolate = False', 1),
    ],
)
def test_roles_settle_ambiguity(load_at, roles, expected):
    text = "time;load\n01/02/2024;1\n02/02/2024;1.234\n03/02/2024;5\n"
    start = datetime(2024, 2, 2 if "MDY" in roles else 1)
    assert (
        load_at(text, until=0 if "MDY" in roles else 60, roles=roles, start=start)
        == expected
    )


def test_repeat_and_time_column(load_at):
    text = "id,load,minute\n7,1,0\n3,5,10\n"
    assert load_at(text, 2100, "repeat = 20 min\ntimeColumn = minute") == 3


def test_a_start_outside_the_dates(load_at):
    with pytest.raises(ValueError, match="covers 1 days from 2024-01-01"):
        load_at("time,load\n2024-01-01,1\n2024-01-02,2\n", start=datetime(2025, 1, 1))
