"""The parts of the engine that only ever run as machine code, written in the compiled subset."""
