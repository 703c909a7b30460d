"""Differential equations, solved between the instants of a simulation.

| module | its job |
| --- | --- |
| `solver` | follows the instants: looks ahead, catches up, and starts actions |
| `search`, `crossings` | find where in a step a condition comes true; what each remembers |
| `watch` | makes a crossing of the simulation's other conditions, and reads levels within steps |
| `stepper` | chooses the length of each step, and its method |
| `fifth`, `eighth`, `stiff` | the methods, each of which fills in one of `steps` |
| `jacobian`, `sparsity`, `factors` | the linear algebra of the stiff one |
| `system`, `groups` | all objects' states as one list; those of one class |
| `definition` | what a binding states |
"""
