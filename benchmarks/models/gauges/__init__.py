"""Gauges that now and then append to a list, which a kernel leaves to Python."""
