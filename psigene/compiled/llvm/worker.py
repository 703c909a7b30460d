"""The compiler worker: a process that reads pickled IR and writes an object file.

Being apart, it works while the simulation goes on, and a crash of LLVM costs no run.
"""

import gc
import os
import pickle
import sys

from llvmlite import binding as llvm

from ..ir.nodes import Function
from .lowering import lower
from .target import target_machine


def object_file(functions: list[Function]) -> bytes:
    # Looking back through 200 blocks for each load, as is the default, takes a third of
    # the time for a model with events, and spares less than one load in a hundred.
    llvm.set_option("psigene", "-memdep-block-number-limit=50")
    machine = target_machine()
    module = llvm.parse_assembly(str(lower(functions)))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # Loops here are short, or follow indices. These would only add code and stalls.
    options.loop_unrolling = options.loop_interleaving = False
    options.loop_vectorization = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    return code


def main() -> None:
    gc.disable()  # It would take much of the time, in a process that ends anyway.
    sys.stdout.buffer.write(object_file(pickle.load(sys.stdin.buffer)))
    sys.stdout.flush()
    os._exit(0)  # Tidying up would only keep the simulation waiting.
