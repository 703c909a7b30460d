"""Copies of a whole simulation: forks, snapshots and pickles."""
