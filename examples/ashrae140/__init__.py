"""The thermal fabric cases of ASHRAE Standard 140, built from the ready parts."""
