"""Which objects are in a simulation, and what psigene knows about their classes."""
