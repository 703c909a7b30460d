"""Turning the model into Python source with Jinja and black, and writing it to files."""
