import pytest

from examples.fitting import measure
from examples.fitting.fit import fit


def test_the_fit_recovers_the_values_that_the_measurements_were_made_with():
    values, error = fit()
    truth = [measure.HEAT_LOSS, measure.HEAT_CAPACITY]
    assert list(values.values()) == pytest.approx(truth, rel=0.01)
    assert error == pytest.approx(measure.NOISE, rel=0.2)
