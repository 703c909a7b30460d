"""Processes, which are generator methods that run in simulated time, and what they wait for."""
