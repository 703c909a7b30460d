"""This machine's processor, as LLVM sees it."""

from typing import Any

from llvmlite import binding as llvm


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(
        llvm.get_host_cpu_name(), features, opt=2, jit=True
    )


def description() -> str:
    """All that machine code depends on besides its IR."""
    processor = llvm.get_host_cpu_name() + llvm.get_host_cpu_features().flatten()
    return f"{llvm.get_process_triple()} {processor} {llvm.llvm_version_info}"
