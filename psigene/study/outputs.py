"""A result's file. It has one writer, and replaces an earlier one only once it is whole."""

import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Self

from ..support.diagnostics import Mistake, shown, writing
from ..support.locks import locked
from .inputs import Inputs
from .values import Unfit

PARTIAL = ".partial"
_log = logging.getLogger("psigene")


class Output:
    """It is written as a *draft*, such as `levels.partial.csv`, and then renamed.

    Making one raises Unfit for what would otherwise fail after a long run.
    """

    def __init__(self, path: Path, suffixes: Sequence[str], inputs: Inputs) -> None:
        _check_destination(path, suffixes)
        self.suffix, self.path, self.inputs = (
            path.suffix.lower(),
            path.resolve(),
            inputs,
        )
        self.written: Path | None = None  # the draft, or `path` once it is published
        self._claim: ExitStack | None = None
        if inputs.include(self.path):
            raise Unfit(f"it would replace {path}, which is an input", "rename it")

    def __enter__(self) -> Self:
        self.claim()
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def claim(self) -> None:
        """Become the file's only writer. Raises Mistake if it has one already."""
        if self._claim is not None:
            return
        with writing(self.path), ExitStack() as claim:
            try:
                claim.enter_context(locked(self.path))
            except BlockingIOError:
                raise Mistake(
                    f"another run, sweep or recorder is writing {shown(self.path)}",
                    help="choose another name, or end that one first",
                ) from None
            claim.enter_context(self.inputs.listening(self.path))
            self._claim = claim.pop_all()

    def place(self) -> Path:
        """Where to write."""
        self.claim()
        self.written = self.written or self._new_draft()
        return self.written

    @contextmanager
    def writing_whole(self) -> Iterator[Path]:
        """`place`, for a format that is of no use if the block fails."""
        with writing(self.path):
            try:
                yield self.place()
            except BaseException:
                self.discard()
                raise

    def discard(self) -> None:
        if self.written:
            self.written.unlink(missing_ok=True)
        self.written = None

    def offer(self, complete: bool) -> None:
        """Give the draft its name, unless it is incomplete and a file has that name."""
        draft = self.written
        if not draft or draft == self.path or (not complete and self.path.exists()):
            return
        self.spare_inputs()
        with writing(self.path):
            if self.path.exists():
                with draft.open("ab") as file:
                    os.fsync(file.fileno())
            self.written = draft.replace(self.path)

    def spare_inputs(self) -> None:
        if self.inputs.include(self.path):
            raise Mistake(
                f"the result would replace {shown(self.path)}, which is an input",
                help="choose another name for it",
            )

    def close(self) -> None:
        """Let others write the file, and say where a draft has been left."""
        if self._claim is None:
            return
        self._claim.close()
        self._claim = None
        if self.written not in (None, self.path):
            draft, path = shown(self.written or self.path), shown(self.path)
            _log.warning("%s is untouched; the new result is in %s", path, draft)

    def _new_draft(self) -> Path:
        """An earlier draft is a result too, so it keeps its name."""
        for number in count(1):
            mark = PARTIAL if number == 1 else f"{PARTIAL}-{number}"
            draft = self.path.with_name(f"{self.path.stem}{mark}{self.suffix}")
            with suppress(FileExistsError):
                draft.touch(exist_ok=False)
                break
        # There is no mode to copy for a new file, or on a drive without permissions.
        with suppress(OSError):
            shutil.copymode(self.path, draft)
        return draft


def _check_destination(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise Unfit(f"the name of {path} must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise Unfit(f"there is no folder {path.parent}", "make it first")
    if path.exists() and not path.is_file():
        raise Unfit(f"{path} cannot be written: it is no ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise Unfit(f"{path} cannot be written: it is read-only")
    if not os.access(path.resolve().parent, os.W_OK):
        raise Unfit(f"{path} cannot be written: its folder is read-only")
