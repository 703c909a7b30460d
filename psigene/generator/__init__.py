"""The generator: it parses PEdit, binds patterns to classes, and emits Python."""
