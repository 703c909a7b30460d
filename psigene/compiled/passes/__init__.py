"""Passes over the IR, each of which simplifies a function or finds something out."""
