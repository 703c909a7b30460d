"""Weather files, and the sun on a surface."""
