"""Reading a binding file and those that it includes."""

import posixpath
from pathlib import Path

from ...support.diagnostics import Mistake, Report, Source
from .includes import locate
from .records import BindingFile, Text
from .syntax import Reader

MAX_INCLUDE_DEPTH = 32


def read_bindings(path: Path, report: Report) -> BindingFile:
    return parse_bindings(Source.read(path), report)


def parse_bindings(source: Source, report: Report) -> BindingFile:
    file = BindingFile(source.path)
    _read_into(file, source, report, [source.path.resolve()])
    return file


def _read_into(
    file: BindingFile, source: Source, report: Report, chain: list[Path]
) -> None:
    reader = Reader(source, report)
    for node in reader.parse("bindings"):
        with report.collecting():
            if node.data == "classes":
                file.modules += reader.names(node.children[0])
            elif node.data == "binding":
                file.binds.append(reader.block(node))
            elif node.data == "include":
                _include(file, reader.text(node.children[0]), report, chain)


def _include(file: BindingFile, name: Text, report: Report, chain: list[Path]) -> None:
    path, spelling, is_packaged = locate(name.text, chain[-1])
    if path in chain:
        circle = " includes ".join(each.name for each in [*chain, path])
        raise Mistake(f"the includes go in a circle: {circle}", name.place)
    if len(chain) > MAX_INCLUDE_DEPTH:
        raise Mistake(f"includes are nested over {MAX_INCLUDE_DEPTH} deep", name.place)
    if path not in file.included:
        file.included.append(path)
        if is_packaged or chain[-1] in file.packaged:
            folder = "" if is_packaged else posixpath.dirname(file.packaged[chain[-1]])
            file.packaged[path] = posixpath.normpath(posixpath.join(folder, spelling))
        _read_into(file, Source.read(path, name.place), report, [*chain, path])
