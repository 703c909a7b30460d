"""The version of psigene."""

VERSION = "0.1.0"
"""The version of psigene, as text."""
