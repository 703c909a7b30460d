"""Rewriting a generator into a frame that holds its locals, and one ordinary function.

A suspended generator cannot be copied, pickled or compiled, but a frame can. `frames`
leads through the stages: `tidying`, `closures`, `lowering`, `liveness` and `arms`.
"""
