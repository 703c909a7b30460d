"""The thermal network: masses and the links between them, solved together."""
