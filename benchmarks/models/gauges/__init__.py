"""Gauges that now and then add to a set, which a kernel leaves to Python."""
