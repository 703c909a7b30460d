"""Whole models, written as the docs teach and with no thought of the compiler.

Each has a module `scenario` with `build(sim)` and `UNTIL`, the span of a run in seconds.
One that has a rival also has `outcome(sim)`, and a module `peer` whose `start()` gives a
`Runner` with the same outcome as its result.
"""
