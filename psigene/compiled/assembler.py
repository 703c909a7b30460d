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
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    # Loading would abort the process over any symbol that it cannot find.
    needed = [each.name for each in module.functions if each.is_declaration]
    if foreign := [name for name in needed if not name.startswith("llvm.")]:
        raise RuntimeError(f"the kernel depends on {foreign}")
    code: bytes = machine.emit_object(module)
    return code


if __name__ == "__main__":
    gc.disable()  # it would take a sixth of the time, in a process that ends anyway
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    output.write(assemble(sys.stdin.buffer.read().decode()))
    output.flush()
    os._exit(0)  # without tidying up
