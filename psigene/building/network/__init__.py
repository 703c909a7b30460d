"""The thermal network: masses and the links between them, solved together.

From the objects to the numbers:

- `service` collects the objects, each with one of the `parts`, and their `pieces`.
- `layout` numbers them, and notes where each of their `quantities` is read from.
- `sparsity` plans the solution from the links alone, in the order that `ordering` and
  `dissection` find.
  `passive` plans how the rates of passive flows are found.

One step, written once as plain loops over `arrays`:

- `balance` is the step. It uses `circuits`, `factors`, `sweeps` and `ideal`, which raise
  `faults`.

The two ways to run it:

- `offer` gives the loops to the compiled back end, `unrolled` if `designs` finds that the
  buildings are small and alike.
- `stepper` runs them in Python, where `changes` watches the objects, and `unrolled` or
  `vectorised` takes the place of the busiest loops.

`unrolled` gets its lines from `terms`, which records what the loops do.
"""
