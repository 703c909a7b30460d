"""A kernel's text to machine code, as a process of its own: stdin to stdout.

Apart, it can work while the simulation goes on, and the simulation never imports Numba.
"""

import gc
import os
import sys
from typing import Any

from llvmlite import binding as llvm

from .machine import ENTRY_POINT, target_machine


def assemble(text: str) -> bytes:
    names: dict[str, Any] = {"__name__": "kernel"}
    exec(compile(text, "<kernel>", "exec"), names)  # noqa: S102
    module = llvm.parse_assembly(names["run"].inspect_llvm())
    module.get_function(names["run"].native_name).name = ENTRY_POINT
    for function in module.functions:
        if function.name != ENTRY_POINT and not function.is_declaration:
            function.linkage = "internal"
    machine = target_machine()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # Loops here are short, or follow indices. These would only add code and stalls.
    options.loop_unrolling = options.loop_interleaving = False
    options.loop_vectorization = options.slp_vectorization = False
    # In a large kernel, Numba's path for exceptions proves dead only in a later round.
    for _ in range(3):
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
        needed = [each.name for each in module.functions if each.is_declaration]
        if not (foreign := [name for name in needed if not name.startswith("llvm.")]):
            code: bytes = machine.emit_object(module)
            return code
    # Loading would abort the process over any symbol that it cannot find.
    raise RuntimeError(f"the kernel depends on {foreign}")


if __name__ == "__main__":
    gc.disable()  # it would take a sixth of the time, in a process that ends anyway
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    output.write(assemble(sys.stdin.buffer.read().decode()))
    output.flush()
    os._exit(0)  # without tidying up
