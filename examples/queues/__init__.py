"""The six models of SimPy's documentation, written anew."""
