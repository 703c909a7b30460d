import pytest
from psigene import Simulation

MODEL = "class Market: pass\nclass Fair(Market): pass"
BINDING = "Bind Singleton\ntarget = Market\nEnd"


def test_each_simulation_makes_its_own_instance(folder):
    market, sim = folder.load(MODEL, BINDING).Market, Simulation()
    assert market.instance(sim) is market.instance(sim)
    assert market.instance(sim) is not market.instance(Simulation())
    assert list(sim) == [market.instance(sim)]


def test_a_second_is_refused_until_the_first_has_left(folder):
    app, sim = folder.load(MODEL, BINDING), Simulation()
    first = sim.add(app.Market(), "first")
    with pytest.raises(ValueError, match=r"only one Market.*first"):
        sim.add(app.Fair())
    sim.remove(first)
    assert sim.add(app.Fair()) is app.Market.instance(sim)
