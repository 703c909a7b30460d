"""Two parameters of a hut, fitted to a CSV file: `python -m examples.fitting`."""
