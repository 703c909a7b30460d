"""The stages that a binding goes through.

It is opened (`opening`) and its roles are filled (`roles`). Its template's output is parsed
(`fragments`) and entered in the model (`definitions`, `joining`). Last, it is checked against all
other bindings (`verification`), for names that leave its meaning open (`clashes`), and for
`slips` in the user's expressions.
"""
