"""Run many variants of a scenario, and compare their figures in one table."""

import argparse
import csv
import sys
from pathlib import Path
from typing import get_args

from ..runtime import Backend
from ..support.diagnostics import Mistake, shown
from .common import add_span

_MOST_ERRORS = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scenario", type=Path, help="a .toml or .py file that has a summary")
    add(
        "--vary",
        type=_axis,
        action="append",
        default=[],
        metavar="OBJECT.ATTRIBUTE=A,B,C",
        help="values to try; several give a grid",
    )
    add("--variants", type=Path, metavar="FILE", help="a CSV file, one variant a row")
    add("--seeds", type=int, metavar="N", help="run each variant with N seeds")
    add_span(parser)
    add("--backend", choices=get_args(Backend), help="auto, unless the scenario says")
    add("--workers", type=int, metavar="N", help="processes; by default one a core")
    add("--cluster", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    add("--out", type=Path, metavar="FILE", help="a .csv file; lets a sweep resume")
    add("--plot", type=Path, metavar="FILE", help="draw to a .png, .svg or .pdf file")


def run(options: argparse.Namespace) -> int:
    from ..study import sweep

    names = [name for name, _ in options.vary]
    if twice := [name for name in names if names.count(name) > 1]:
        raise Mistake(f"`{twice[0]}` is varied twice", help="list its values once")
    passed = "variants seeds until warm_up monthly backend workers cluster out plot"
    keywords = {name: getattr(options, name) for name in passed.split()}
    try:
        results = sweep(options.scenario, dict(options.vary), **keywords)
    except KeyboardInterrupt:
        if options.out:
            print("interrupted; the same command resumes the sweep", file=sys.stderr)
        raise
    if not options.out:
        sys.stdout.write(results.to_csv())
    errors = [(n, r["error"]) for n, r in enumerate(results.rows, 1) if r["error"]]
    for number, error in errors[:_MOST_ERRORS]:
        print(f"variant {number}: {error}", file=sys.stderr)
    counts = f"{results.reused} reused, {results.failed} failed"
    lines = [
        f"{len(results.rows)} variants: {counts}",
        *(f"wrote {shown(path)}" for path in results.files),
    ]
    print("\n".join(lines), file=sys.stdout if options.out else sys.stderr)
    return 1 if results.failed else 0


def _axis(text: str) -> tuple[str, list[str]]:
    target, _, listed = text.partition("=")
    cells = next(csv.reader([" ".join(listed.splitlines())], skipinitialspace=True), [])
    values = [cell.strip() for cell in cells]
    if not values or not all(values):
        raise argparse.ArgumentTypeError(f"`{text}` is not OBJECT.ATTRIBUTE=A,B,C")
    return target.strip(), values
