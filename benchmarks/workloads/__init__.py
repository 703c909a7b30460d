"""One module a workload, each with `measure(quick) -> Iterator[Figure]`."""
