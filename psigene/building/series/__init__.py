"""Measured values over time, read from CSV files."""
