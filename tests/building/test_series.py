import pickle
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from psigene import Simulation
from psigene.building import Series
from psigene.compiled.report import explain

HOUR, DAY = 3600, 86400
BERLIN = ZoneInfo("Europe/Berlin")
NOON = datetime(2024, 1, 15, 12, tzinfo=BERLIN)


@pytest.fixture
def boiler_class(folder):
    return lambda roles: folder.load(
        "class Boiler:\n    load: float = 0.0\n",
        f'Bind TimeSeries\ntarget = Boiler\nattribute = load\ncolumn = "load"\n{roles}\nEnd\n',
    ).Boiler


@pytest.fixture
def loads_at(folder, boiler_class):
    def run(text, hours, roles="", start=None, make_sim=Simulation):
        file = folder.root / "load.csv"
        file.write_bytes(text.encode())
        sim = make_sim(start=start)
        boiler = sim.add(
            boiler_class(roles + "\ninterval = 1 min")(file=file), "boiler"
        )
        loads = []
        for hour in hours:
            sim.run(until=round(hour * HOUR))
            loads.append(boiler.load)
        return loads

    return run


@pytest.fixture
def load_at(loads_at):
    return lambda text, until=1800, roles="", start=None: loads_at(
        text, [until / HOUR], roles, start
    )[0]


def table(heading, times):
    """A file whose values count its rows."""
    return "\n".join([f"{heading},load", *map("{1},{0}".format, range(9999), times)])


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
        ("time,load\n0,1\n\n9,1O\n", "line 4: `1O` is not a number"),
        ("time,load\n0,\n9,-\n", "line 1: `load` has no values"),
        ("time,load\n0,1\n,2\n9,3\n", "line 3: an empty cell"),
        ("time,load\n0,1\n0,2\n", "line 3: line 2 has another value"),
        ("time,load\n0,1\n9,-999\n", 'line 3: `-999` may mark .*missing = "-999"'),
        ("time,load\n2024-01-15,1\n2024-O1-16,2\n", "line 3: `2024-O1-16` is not a"),
        ("time,load\n23:00,1\n0:00,2\n", "line 3: this time is earlier"),
        ("time,load\n07/21 1:00,1\n01/21 1:00,2\n", "line 3: 21 January follows 21 J"),
        ("month,load\nJan-24,1\nFeb-24,2\n", "line 2: `Jan-24` may be a day or a m"),
        ("time,load\n2024-01-15 00:00-05:00,1\n", "line 2: .* may be a range or"),
        ("time (CET),load\n2024-07-15 00:00,1\n", "line 1: `CET` may .* `timeZone`"),
        ("time (AEST),load\n2024-07-15 00:00,1\n", "line 1: `AEST` is no known"),
        ("time,load\n2024-01-15T01:00Z,1\n2024-01-16,2\n", "line 3: .* or none"),
        ("id,a,b,load\n1,2024-01-15,2024-01-16,1\n", "line 1: `a` and `b` hold times"),
        ("time,load,id\n1,1,x\n3,1,x\n2,5,y\n4,5,y\n", "line 4: `y` starts another"),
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


def test_a_series_takes_durations_as_text(folder):
    file, sim = folder.write("x.csv", "minute,load\n0,1\n10,5\n"), Simulation()
    series = Series(repeat="20 min", max_gap="1 h")
    assert series.play(sim.add(SimpleNamespace()), file, "load").at(2100) == 3


def test_a_start_outside_the_dates(load_at):
    with pytest.raises(ValueError, match="csv, which ended at 2024-01-02"):
        load_at("time,load\n2024-01-01,1\n2024-01-02,2\n", start=datetime(2025, 1, 1))


# Each has 1 at noon in Berlin on 15 January 2024, and 2 an hour later.
EXPORTS = {
    "Unix seconds": "time (s),load\n1705316400,1\n1705320000,2",
    "Unix milliseconds": "ts,load\n1705316400000,1\n1705320000000,2",
    "ENTSO-E": '"MTU (CET/CEST)","load"\n"Currency","EUR"\n'
    '"15.01.2024 12:00 - 15.01.2024 13:00","1"\n'
    '"15.01.2024 13:00 - 15.01.2024 14:00","2"\n'
    '"15.01.2024 14:00 - 15.01.2024 15:00","n/e"',
    "Home Assistant": "entity_id,load,last_changed\na,1,2024-01-15T11:00:00.000Z\n"
    "a,unavailable,2024-01-15T11:20:07.125Z\na,2,2024-01-15T12:00:00.000Z",
    "EnergyPlus": "Date/Time,load\n 01/14  24:00:00,7\n 01/15  12:00:00,1\n"
    " 01/15  13:00:00,2",
    "HOBO": '"Plot Title: cellar"\n"#","Date Time, GMT-05:00","load","Stopped"\n'
    "1,01/15/24 06:00:00 AM,1,\n2,01/15/24 07:00:00 AM,2,\n"
    "3,01/15/24 07:03:10 AM,,Logged",
    "Campbell": '"TOA5","site"\n"TIMESTAMP","RECORD","load"\n"TS","RN","W/m2"\n'
    '"","","Avg"\n"2024-01-15 12:00:00",0,1\n"2024-01-15 13:00:00",1,2',
    "PVGIS": "Latitude: 45\ntime(UTC),load\n20240115:1100,1\n20240115:1200,2\n\n"
    "load: 2-m value, in W, at best\nPVGIS (c) European Union, 2001-2024",
    "InfluxDB": "#group,false,true,true,false,false\n,table,_start,_stop,_time,load\n"
    ",0,2024-01-01T00:00:00Z,2024-02-01T00:00:00Z,2024-01-15T11:00:00.000000000Z,1\n"
    ",0,2024-01-01T00:00:00Z,2024-02-01T00:00:00Z,2024-01-15T12:00:00Z,2",
    "Grafana": 'sep=,\n"Time","load"\n2024-01-15 12:00:00,1 kW\n2024-01-15 13:00:00,2 kW',
    "Green Button": "Name,Jo\nTYPE,DATE,START TIME,END TIME,load\n"
    "Electric,1/15/2024,12:00,12:59,1\nElectric,1/15/2024,13:00,13:59,2",
    "meter portal": "Datum;Uhrzeit;load\n;;kWh\n15.01.2024;12:00-13:00;1\n"
    "15.01.2024;13:00-14:00;2\nSumme;;3",
    "market": "Hub,Delivery Date,Hour,load\nA,20240115,12,1\nA,20240115,13,2",
    "parts": "YEAR,MO,DY,HR,load\n2024,1,15,12,1\n2024,1,15,13,2",
    "month names": 'when,load\n"Monday, January 15, 2024 12:00 PM",1\n15-Jan-24 13:00,2',
    "offsets": "time,load\n2024-01-15 06:00-05:00,1\n2024-01-15 07:00-05:00,2",
    "unsorted": "time,load\n2024-01-15 13:00,2\n2024-01-15 12:00,1\n2024-01-15 13:00,2",
    "sunrise": "date,sunrise,load\n2024-01-15 12:00,8:10,1\n2024-01-15 13:00,8:10,2",
    "unit below": "time,load\nh,kW\nMin,1\n0,1\n1,2",
}


@pytest.mark.parametrize("source", EXPORTS)
def test_exports(loads_at, source):
    assert loads_at(EXPORTS[source], [0, 1], start=NOON) == [1, 2]


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (
            "ID;MESS_DATUM;load\n3;2024011511;1\n3;2024011512;-999.0\n3;2024011513;3",
            'timeZone = "UTC"\nmissing = "-999"',
        ),
        ("at,load\n2024/015 12h,1\n2024/015 13h,2", 'timeFormat = "%Y/%j %Hh"'),
        (
            "a,b,load\n1200,15.1.24,1\n1300,15.1.24,2",
            'timeColumn = "b + a"\ntimeFormat = "%d.%m.%y %H%M"',
        ),
        (
            "time,load\n2024-01-15 05:00 CST,1\n2024-01-15 06:00 CST,2",
            'timeZone = "America/Chicago"',
        ),
    ],
)
def test_roles_for_other_exports(loads_at, text, roles):
    assert loads_at(text, [0, 1], roles, NOON) == [1, 2]


def test_a_range_holds_its_value(loads_at):
    text = table("time", ["0:00-1:00", "1:00-2:00", "2:00-3:00"])
    assert loads_at(text, [0.5, 2.5]) == [0, 2]


def test_a_zone_needs_a_start_with_one(load_at):
    with pytest.raises(ValueError, match="the start needs one too"):
        load_at(EXPORTS["PVGIS"], start=datetime(2024, 1, 15, 12))


@pytest.mark.parametrize(
    ("day", "clocks", "hours"),
    [
        ((3, 31), "01:00 03:00 04:00", [1, 2, 3]),
        ((3, 31), "01:30 02:00 03:30", [1.5, 2, 2.5]),
        ((10, 27), "01:30 02:00 02:30 02:00 02:30 03:00", [1.5, 2, 2.5, 3, 3.5, 4]),
        ((10, 27), "03:00 02:30 02:00 02:30 02:00 01:30", [4, 3.5, 3, 2.5, 2, 1.5]),
        ((10, 27), "02:00 02:00 02:30 02:30", [2, 3, 2.5, 3.5]),
        ((10, 27), "02:40 02:10 03:00", [2 + 2 / 3, 3 + 1 / 6, 4]),
    ],
)
def test_local_times_follow_summer_time(loads_at, day, clocks, hours):
    start = datetime(2024, *day, tzinfo=BERLIN)
    text = table("time", [f"{start.date()} {clock}" for clock in clocks.split()])
    expected = sorted(range(len(hours)), key=hours.__getitem__)
    assert loads_at(text, sorted(hours), "hold = True", start) == expected


def test_a_time_that_the_zone_skips(loads_at):
    start = datetime(2024, 3, 31, 1, tzinfo=BERLIN)
    text = table("time", [f"2024-03-31 {hour}:00" for hour in (1, 2, 3)])
    with pytest.raises(ValueError, match=r"line 3: .*Berlin skip .*`timeZone`"):
        loads_at(text, [0], start=start)
    assert loads_at(text.replace("00,1", "00,"), [0, 1], start=start) == [0, 2]


@pytest.mark.parametrize(
    "text",
    [
        table("time", [f"{hour}:00" for hour in range(25)]),
        table("hour", range(24)),
        table("time", [f"2024-01-15 {hour}:00" for hour in range(24)]),
    ],
    ids=["clock", "hour", "dated"],
)
def test_a_daily_profile_follows_the_clock(loads_at, make_sim, text):
    start = datetime(2024, 3, 30, 12, tzinfo=BERLIN)
    loads = loads_at(text, [0, 12, 13, 14, 23], "repeat = 1 d", start, make_sim)
    assert loads == pytest.approx([12, 0, 1, 3, 12])


@pytest.mark.parametrize(("heading", "load"), [("time", 1), ("elapsed", 0)])
def test_clock_times_without_repeat(load_at, heading, load):
    assert load_at(table(heading, ["0:00", "12:00"]), 0, start=NOON) == load


def test_a_profile_may_close_with_another_value(loads_at):
    loads = loads_at("time,load\n0:00,0\n24:00,24", [23, 24], "repeat = 1 d")
    assert loads == pytest.approx([23, 0])


@pytest.mark.parametrize(
    ("times", "start", "loads"),
    [
        ("Dec 31 0:00|Jan 1 0:00|Jan 2 0:00", datetime(2031, 1, 1), [1, 2]),
        ("Feb 28 0:00|Feb 29 0:00|Mar 1 0:00", datetime(2100, 2, 28), [0, 2]),
        ("Feb 28 0:00|Feb 28 9:00|Mar 1 0:00", datetime(2024, 2, 28), [0, 0]),
    ],
)
def test_dates_without_a_year(loads_at, times, start, loads):
    assert loads_at(table("time", times.split("|")), [0, 24], start=start) == loads


def test_a_typical_year_mixes_years(load_at):
    days = [datetime(2023, 1, 1) + timedelta(day) for day in range(365)]
    text = table("time", [day.replace(year=2005 + day.month * 5 % 12) for day in days])
    assert load_at(text, 0, start=datetime(2030, 2, 1)) == 31


def test_rows_without_a_value(loads_at, caplog):
    text = "time (h),load\n0,0\n1,\n13,n/a\n{0},{0}\n"
    assert loads_at(text.format(25), [10]) == [10]
    assert [m.split(": ")[1] for m in caplog.messages] == [
        "skipped 2 rows without a `load`"
    ]
    with pytest.raises(ValueError, match=r"line 3: .* missing for 25 h.*`maxGap`"):
        loads_at(text.format(26), [10])


def test_max_gap_allows_more(loads_at):
    assert loads_at("time (h),load\n0,0\n1,\n48,48", [24], "maxGap = 2 d") == [24]


@pytest.mark.parametrize(
    ("times", "end"),
    [
        (["2024-01-15 10:00", "2024-01-15 11:00"], "2024-01-15 11:00:00"),
        ([f"{minutes} min" for minutes in range(61)], "1:00:00"),
    ],
)
def test_a_series_that_ends_before_the_run(loads_at, make_sim, times, end):
    text = table("time", times)
    with pytest.raises(ValueError, match=f"boiler.*load.csv.*ended at {end}.*`hold"):
        loads_at(text, [3], make_sim=make_sim)


def test_the_ends_hold_for_one_step(loads_at):
    text = table("time", ["2024-01-15 13:00", "2024-01-15 14:00"])
    assert loads_at(text, [0, 3], start=NOON) == [0, 1]
    with pytest.raises(ValueError, match="only begins at 2024-01-15 13:00"):
        loads_at(text, [0], start=datetime(2024, 1, 15, tzinfo=UTC))


def test_hold(loads_at):
    text = table("time", ["2024-01-16 13:00", "2024-01-16 14:00"])
    assert loads_at(text, [0, 100], "hold = True", NOON) == [0, 1]


def test_a_ramp_holds_its_ends(loads_at):
    assert loads_at(table("time", ["5 h", "6 h"]), [0, 100]) == [0, 1]


def test_every_kind_of_series_compiles_and_can_be_copied(folder, boiler_class):
    boiler, sim = boiler_class("repeat = 1 d"), Simulation(start=NOON)
    for name, times in ("clock", ["0:00", "13:00"]), ("since", ["0 h", "1 h"]):
        sim.add(boiler(file=folder.write(f"{name}.csv", table("time", times))), name)
    assert [verdict.compiles for verdict in explain(sim).verdicts] == [True]
    for copy in sim.fork(), pickle.loads(pickle.dumps(sim)):
        copy.run(until=HOUR)
        assert (copy["clock"].load, copy["since"].load) == (1, 1)


def test_a_long_series_may_end_a_few_hours_early(loads_at):
    hours = [NOON + timedelta(hours=hour) for hour in range(480)]
    text = table("time", hours)
    assert loads_at(text, [500]) == [479]
    with pytest.raises(ValueError, match="ended at 2024-02-04 11:00"):
        loads_at(text, [504])


@pytest.mark.parametrize(
    "text",
    [
        table("HourUTC", ["2024-07-15 12:00", "2024-07-15 13:00"]),
        table("date,time,Time zone", ["2024-07-15,12:00,UTC", "2024-07-15,13:00,UTC"]),
        table("Time zone: UTC\ntime", ["2024-07-15 12:00", "2024-07-15 13:00"]),
        table("lat,timezone\n52,GMT\n\ntime", ["2024-07-15T12:00", "2024-07-15T13:00"]),
        table("date,time,half", ["2024-07-15,2:00,PM", "2024-07-15,3:00,PM"]),
    ],
)
def test_what_stands_beside_or_above_a_time_counts(load_at, text):
    start = datetime(2024, 7, 15, 14, tzinfo=ZoneInfo("Europe/Berlin"))
    assert load_at(text, start=start) == 0.5


@pytest.mark.parametrize(
    "text",
    [
        table("Datum,von,bis", ["15.01.2024,12:00,13:00", "15.01.2024,13:00,14:00"]),
        table(
            "Start,End", [f"2024-01-15 {h}:00,2024-01-15 {h + 1}:00" for h in (12, 13)]
        ),
    ],
)
def test_a_column_of_ends_makes_ranges(load_at, text):
    assert load_at(text) == 0


def test_an_outage_among_regular_rows_is_a_gap(loads_at):
    hours = [NOON + timedelta(hours=hour) for hour in (*range(24), *range(123, 147))]
    with pytest.raises(ValueError, match=r"line 25: .*no rows for 100 h.*maxGap"):
        loads_at(table("time", hours), [1])
    assert loads_at(table("time", hours), [73], "maxGap = 5 d") == [23.5]
    with pytest.raises(ValueError, match="ended at"):
        loads_at(table("time", hours), [200], "maxGap = 5 d")
