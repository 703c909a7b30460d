"""Indent and align bindings and pattern descriptions."""

import argparse
import sys
from pathlib import Path

from ..support.diagnostics import (
    MAX_FILE_BYTES,
    Mistake,
    Report,
    Source,
    shown,
    writing,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help=".bind or .pedit files (default: those of the project)",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing; fail if a file would change",
    )


def run(options: argparse.Namespace) -> int:
    report, changed = Report(), False
    files = options.files or _project_files(Path.cwd())
    for path in files:
        with report.collecting():
            if options.files and path.suffix.lower() not in (".bind", ".pedit"):
                raise Mistake(f"{shown(path)} is neither a .bind nor a .pedit file")
            changed |= _format(path, options.check)
    report.raise_if_failed()
    if not changed:
        print("nothing to format")
    return int(changed and options.check)


def _format(path: Path, only_check: bool) -> bool:
    """Whether the file needed formatting."""
    from ..generator.pedit.formatting import formatted
    from ..support.atomic import write_atomically

    # This refuses what is not text, but drops the line ends and the byte order mark.
    Source.read(path)
    before = path.read_bytes().decode()
    after = formatted(Source(path, before))
    if after == before:
        return False
    if len(after.encode()) > MAX_FILE_BYTES:
        raise Mistake(f"{shown(path)} would be larger than 2 MB once formatted")
    if only_check:
        print(f"{shown(path)} is not formatted", file=sys.stderr)
    else:
        with writing(path):
            write_atomically(path, after)
        print(f"formatted {shown(path)}")
    return True


def _project_files(folder: Path) -> list[Path]:
    """The binding files, what they include, and the descriptions within the project."""
    from ..generator import pipeline
    from ..generator.catalog import Shelf
    from ..generator.pedit import read_bindings
    from ..generator.project import Project

    project = Project.around(folder)
    own = [each for each in project.catalogs if each.is_relative_to(project.root)]
    files = [path for each in own for path in Shelf(each).descriptions.values()]
    # A catalog need not have any bindings.
    if project.bindings or any(folder.glob("*.bind")) or not files:
        for path in pipeline.binding_files(folder):
            files.append(path)
            # A syntax error is ignored here, and reported when the file is formatted.
            with Report().collecting():
                file = read_bindings(path, Report())
                files += [each for each in file.included if each not in file.packaged]
    return list(dict.fromkeys(path.resolve() for path in files))
