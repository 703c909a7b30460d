"""psigene beside SimPy: run `python -m benchmarks`."""
