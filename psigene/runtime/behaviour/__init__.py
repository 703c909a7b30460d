"""The parts that patterns build on: events, state machines, observers and timelines."""
