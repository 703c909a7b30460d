"""Filling in the texts that psigene carries, and writing them without overwriting."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from importlib import resources
from pathlib import Path
from string import Template

from ...support.diagnostics import Mistake, shown, writing


def filled(kit: str, destinations: Mapping[str, Path], **words: str) -> dict[Path, str]:
    """Each text in the folder `texts/KIT` by its destination, with `$WORD` replaced."""
    folder = resources.files(__package__) / "texts" / kit
    return {
        path: Template((folder / f"{name}.txt").read_text("utf-8")).substitute(words)
        for name, path in destinations.items()
    }


def write_new(texts: Mapping[Path, str], help: str) -> list[Path]:
    """Write all the files and return their paths, or leave none and raise Mistake.

    `help` tells the user what to do if a file is in the way.
    """
    if taken := [shown(path) for path in texts if os.path.lexists(path)]:
        message = f"this would overwrite {', '.join(taken)}, so nothing is written"
        raise Mistake(message, help=help)
    with ExitStack() as undo:
        for path, text in texts.items():
            for folder in reversed(path.parents):
                if not os.path.lexists(folder):
                    with writing(folder):
                        folder.mkdir()
                    undo.callback(folder.rmdir)
            with writing(path), path.open("x", encoding="utf-8") as file:
                undo.callback(path.unlink)
                file.write(text)
        undo.pop_all()
    return list(texts)


def distribution_name(folder: Path, ending: str) -> str:
    """A name for pip that follows the folder's, as in `garage-patterns`.

    With `_` for `-` it can be imported. The ending keeps it apart from keywords and from
    the names of other modules.
    """
    words = re.findall("[a-z0-9]+", folder.name.lower())
    if words[-1:] == [ending]:
        words.pop()
    if not words or words[0][0].isdigit():
        words.insert(0, "my")
    return "-".join([*words, ending])


def quoted_path(path: Path, root: Path) -> str:
    """The way from `root` to `path`, as a string in both Python and TOML."""
    return json.dumps(Path(os.path.relpath(path, root)).as_posix(), ensure_ascii=False)
