"""The server's hold on one child process."""

import asyncio
import pickle
import re
import signal
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from ...support.diagnostics import Mistake, Place, Source
from ...support.processes import kill_group, shielded
from ..outline import Outline
from .messages import (
    IMPORT_MARK,
    LENGTH,
    Answer,
    Failure,
    Importing,
    Request,
    packed,
)

# The child keeps the time limit itself. The server allows it this much more, to start.
_GRACE_SECONDS = 10
_KEPT_BYTES = 20_000
_PACKAGE = Path(__file__).parents[2]
_FRAME = re.compile(r'File "(.+)", line (\d+)')


class Died(Exception):
    """The child has ended, perhaps in the import of `module`."""

    def __init__(self, failure: Failure, module: str | None) -> None:
        self.failure, self.module = failure, module


class Worker:
    """Sends requests to a child, reads its answers, and notes what its imports print."""

    def __init__(self, process: Process, root: Path, time_limit: float) -> None:
        self.printed: dict[str, str] = {}  # by module
        self._process, self._root, self._time_limit = process, root, time_limit
        self._importing: str | None = None
        self._output = b""  # since the last mark
        self._marked_outputs: asyncio.Queue[bytes] = asyncio.Queue()
        self._draining = asyncio.create_task(self._drain())

    @classmethod
    async def start(cls, root: Path, time_limit: float) -> "Worker":
        # The options mean: write no bytecode, search no current folder, buffer nothing.
        command = [sys.executable, "-BPu", "-m", f"{__package__}.child"]
        process = await asyncio.create_subprocess_exec(
            *command,
            str(time_limit),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=root if root.is_dir() else None,
            **shielded(),
        )
        return cls(process, root, time_limit)

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def answers(self, request: Request) -> AsyncIterator[Answer]:
        """All up to the outline. Raises Died if the child ends or takes too long."""
        assert self._process.stdin
        self._process.stdin.write(packed(request))
        began, answer = time.monotonic(), None
        try:
            while not isinstance(answer, Outline):
                async with asyncio.timeout(self._time_limit + _GRACE_SECONDS):
                    answer = await self._receive()
                yield answer
        except (EOFError, TimeoutError):
            is_late = time.monotonic() - began >= self._time_limit
            await self.stop()
            failure = Failure(self._cause(is_late), self._last_place())
            raise Died(failure, self._importing) from None

    def kill(self) -> None:
        """End the child, and all that it has started."""
        kill_group(self._process.pid)

    async def stop(self) -> None:
        self.kill()
        # A process that has left the group may keep the pipes open.
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await asyncio.gather(self._draining, self._process.wait())

    async def _receive(self) -> Answer:
        pipe = self._process.stdout
        assert pipe
        (length,) = LENGTH.unpack(await pipe.readexactly(LENGTH.size))
        answer: Answer = pickle.loads(await pipe.readexactly(length))
        if isinstance(answer, Importing):
            output = await self._marked_outputs.get()
            if self._importing:
                self.printed[self._importing] = output.decode(errors="replace").strip()
            self._importing = answer.module
        return answer

    async def _drain(self) -> None:
        assert self._process.stderr
        while chunk := await self._process.stderr.read(1 << 16):
            *ended, rest = (self._output + chunk).split(IMPORT_MARK)
            for output in ended:
                self._marked_outputs.put_nowait(output)
            self._output = rest[-_KEPT_BYTES:]

    def _cause(self, is_late: bool) -> str:
        status = self._process.returncode or 0
        if is_late:
            return f"takes longer than {self._time_limit:g} s"
        if status < 0:
            return f"crashes Python: {signal.strsignal(-status)}"
        last_words = self._output.decode(errors="replace").strip().splitlines()[-1:]
        return ": ".join([f"ends Python with status {status}", *last_words])

    def _last_place(self) -> Place | None:
        """The innermost line of the project in the traceback that the child has left."""
        output = self._output.decode(errors="replace")
        frames = _FRAME.findall(output)
        for name, line in frames[::-1] if "call last" in output else frames:
            path = Path(name)
            is_library = path.is_relative_to(_PACKAGE) or "site-packages" in path.parts
            if path.is_relative_to(self._root) and not is_library:
                with suppress(Mistake):
                    return Source.read(path).whole_line(int(line))
        return None
