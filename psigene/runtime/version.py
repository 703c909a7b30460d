"""The version of psigene."""

VERSION = "0.1.0"
