"""Models with random births, lists, timers and processes run alike on both back ends."""

from collections import Counter

import pytest
from lively_models import compare


@pytest.mark.parametrize("seed", [7, 14, 19, 31])
def test_the_back_ends_agree(seed, tmp_path):
    totals = Counter()
    assert compare(seed, tmp_path, totals) == []
    assert totals["compiled_calls"] > 0.75 * totals["calls"]
    assert totals["collections"]
