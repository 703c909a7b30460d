"""Run workloads and print each figure beside its target. Fails if one is missed."""

import argparse
import importlib
import pkgutil
import sys

from . import workloads


def main() -> int:
    known = [module.name for module in pkgutil.iter_modules(workloads.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--quick", action="store_true", help="smaller and noisier")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"no workload {unknown[0]!r}; there are {', '.join(known)}")
    missed = False
    for name in arguments.names or known:
        workload = importlib.import_module(f"{workloads.__name__}.{name}")
        print(f"{name}: {workload.__doc__}")
        for figure in workload.measure(arguments.quick):
            print(f"  {figure}", flush=True)
            missed |= not figure.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
