"""The binder joins parsed bindings and the user's classes into one checked model.

`binder.py` drives the work. Each folder uses only those that are listed before it:

- `reflection` reads the user's modules, type hints and signatures.
- `model` holds the classes, their members and the bindings.
- `resolution` works out what the names, paths and values in a binding mean.
- `views` presents the model to templates.
- `steps` holds the stages that each binding goes through.
"""
