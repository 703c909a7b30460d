"""The compiled back end, which turns periodic methods into machine code.

The folders are the pipeline. `state` describes the objects as typed columns, `frontend`
translates Python into the `ir`, `passes` simplify and summarise that, `llvm` makes machine
code of it, and `engine` decides when that code runs and keeps Python's objects true.
"""
