"""The compiled back end: Python methods over objects become kernels over arrays."""
