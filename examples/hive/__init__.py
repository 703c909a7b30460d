"""A hive: bees hatch, nurse, forage and die, and the queen lays as the stores allow."""
