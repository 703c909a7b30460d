"""The model to Python, through Jinja and black, and Python to files."""
