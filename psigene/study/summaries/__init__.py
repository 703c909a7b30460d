"""The figures that sum up a run.

`terms` adds one figure of one object up, `gauge` feeds it during the run, and `planning`
makes these from a scenario. `summary` joins them over objects and months, and `text` prints them.
"""

from .summary import Summary, summarise

__all__ = ["Summary", "summarise"]
