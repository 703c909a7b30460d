"""Models with random methods, data, links and timing run alike on both back ends."""

from collections import Counter

import pytest
from random_models import TOGETHER, compare


@pytest.mark.parametrize("first", range(0, 6 * TOGETHER, TOGETHER))
def test_the_back_ends_agree(first, tmp_path):
    totals = Counter()
    assert compare(range(first, first + TOGETHER), tmp_path, totals) == []
    assert totals["compiled_calls"] > totals["calls"] / 2
    assert totals["mostly_compiled_models"] >= TOGETHER - 2
