"""The scheduler that generated code runs on. It needs the standard library only."""
