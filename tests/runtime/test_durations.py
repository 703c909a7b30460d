from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import psigene
import pytest

BERLIN = ZoneInfo("Europe/Berlin")


def test_text_serves_as_any_duration(sim, ticker):
    tick, seen = sim.add(ticker("15 min", first="5 min")), []
    sim.at("1 h", lambda: sim.after("90 s", lambda: seen.append(sim.now)))
    sim.every("40 min", lambda: setattr(tick, "interval", "0.5 h"))
    sim.run(until="1 h")
    sim.advance("1 h")
    assert (tick.times, seen) == ([300, 1200, 2100, 3000, 4800, 6600], [3690])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("15", "no unit"), ("2 weeks", "not a unit"), ("", "not a duration")],
)
def test_text_that_is_no_duration_is_refused(sim, ticker, text, cause):
    with pytest.raises(ValueError, match=cause):
        sim.run(until=text)
    with pytest.raises(ValueError, match=f"clock: .*{cause}"):
        sim.add(ticker(text), "clock")


def test_a_date_serves_as_any_time(make_sim):
    sim, seen = make_sim(start=datetime(2025, 3, 30, tzinfo=BERLIN)), []
    sim.at(datetime.fromisoformat("2025-03-30 04:00"), lambda: seen.append(sim.now))
    sim.run(until=datetime(2025, 3, 30, 4, tzinfo=UTC))
    assert (seen, sim.now) == ([3 * 3600], 5 * 3600)
    sim.run(until=sim.now + 1 / 3)
    sim.run(until=sim.date)
    with pytest.raises(ValueError, match="but it is 2025-03-30 06:00"):
        sim.run(until=sim.start)


def test_a_day_is_its_midnight():
    sim = psigene.Simulation(start=datetime(2025, 3, 30, tzinfo=BERLIN))
    sim.run(until=date(2025, 3, 31))
    assert sim.now == 23 * 3600


def test_a_date_needs_a_start_of_its_kind():
    with pytest.raises(ValueError, match="no date without"):
        psigene.Simulation().run(until=datetime(2025, 1, 1, tzinfo=UTC))
    sim = psigene.Simulation(start=datetime.fromisoformat("2025-01-01"))
    with pytest.raises(ValueError, match="the start needs one too"):
        sim.run(until=datetime(2025, 1, 2, tzinfo=UTC))
