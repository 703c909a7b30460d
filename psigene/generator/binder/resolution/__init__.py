"""Working out what the names, paths, types and values in a binding mean."""
