"""The stages that a binding goes through.

It is opened (`opening`) and its roles are filled (`roles`). Its template's output is parsed
(`fragments`) and entered in the model (`definitions`). Last, it is checked against all
other bindings (`verification`).
"""
