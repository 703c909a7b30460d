"""From the IR to machine code that this process can call, through llvmlite."""
