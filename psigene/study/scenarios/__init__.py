"""Reading a scenario file, and building simulations from it."""
