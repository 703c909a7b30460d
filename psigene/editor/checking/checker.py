"""Keeping the open files checked, as they and the disk change."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...support.diagnostics import Diagnostic, Source, reading_unsaved
from ..documents import is_pedit, origins, root_of, whole_of
from ..outline import Outline
from .messages import Checked, Failure, Opened, Request, Stamp, Written, stamp_of
from .worker import Died, Worker

_POLL_SECONDS = 0.5
# A child reads these anew for each check. Any other file may have shaped its modules.
_REREAD = (".bind", ".pedit", ".j2")
_LONGEST_QUOTE = 200


class _Outlined(NamedTuple):
    outline: Outline
    origins: list[str]  # of the text that it was made from


class Checker:
    """Checks one file at a time, and only its newest text, so no stale work queues up."""

    def __init__(
        self,
        time_limit: float,
        publish: Callable[[Source, list[Diagnostic]], None],
    ) -> None:
        self.sources: dict[Path, Source] = {}  # the open files
        self._time_limit, self._publish = time_limit, publish
        self._due: dict[Path, None] = {}  # an ordered set, whose last goes first
        self._checking: Path | None = None
        self._outlines: dict[Path, _Outlined] = {}
        self._stamps: dict[Path, Stamp] = {}  # of all that a child has read
        self._disk_changes = 0
        self._roots: dict[Path, Path] = {}  # of the open files' projects
        self._workers: dict[Path, Worker] = {}  # by root
        self._fatal: defaultdict[Path, dict[str, Failure]] = defaultdict(dict)
        self._has_news = asyncio.Event()
        self._progress = asyncio.Condition()
        self._task = asyncio.create_task(self._work())

    def update(self, source: Source) -> None:
        """Take the text of a file that was opened or edited."""
        self.sources[source.path] = source
        self._make_due([*self._readers_of(source.path), source.path])

    def close(self, path: Path) -> None:
        """Forget a file. With a project's last one, its child ends."""
        del self.sources[path]
        self._due.pop(path, None)
        self._outlines.pop(path, None)
        self._make_due(list(self._readers_of(path)))
        root = self._roots.pop(path, None)
        if root in self._workers and root not in self._roots.values():
            self._workers[root].kill()

    def texts(self) -> dict[Path, str]:
        return {path: source.text for path, source in self.sources.items()}

    def look_at_disk(self) -> None:
        """Do so now, and not only at the next poll."""
        self._has_news.set()

    def is_pending(self, path: Path) -> bool:
        return path in self._due or path == self._checking

    async def outline(self, source: Source) -> Outline:
        """The latest one. It waits for a check only if the classes may be other ones."""
        path, wanted = source.path, origins(source)

        def is_ready() -> bool:
            known = self._outlines.get(path)
            return (known and known.origins == wanted) or not self.is_pending(path)

        async with self._progress:
            await self._progress.wait_for(is_ready)
        return self._outlines[path].outline if path in self._outlines else Outline()

    def _make_due(self, paths: list[Path]) -> None:
        for path in paths:
            self._due.pop(path, None)
            self._due[path] = None
        self._has_news.set()

    def _readers_of(self, path: Path) -> Iterator[Path]:
        """The other open files whose mistakes may depend on this one's text."""
        for other in self.sources.keys() - {path} if is_pedit(path) else ():
            known = self._outlines.get(other)
            files = known.outline.files if known else [path]
            # A part that no file includes yet has no classes.
            is_orphan = known and not known.outline.classes
            may_read = path in files or is_orphan or path.suffix.lower() == ".pedit"
            if may_read and other.suffix.lower() == ".bind":
                yield other

    async def _work(self) -> None:
        try:
            while True:
                await self._notice_changes()
                self._has_news.clear()
                if self._due:
                    await self._check(self.sources[self._due.popitem()[0]])
                    continue
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self._has_news.wait()
        finally:
            await self._stop_workers(self._workers)

    async def _notice_changes(self) -> None:
        stamps = {path: stamp_of(path) for path in self._stamps}
        changed = [path for path in stamps if stamps[path] != self._stamps[path]]
        self._stamps = stamps
        if changed:
            self._disk_changes += 1
            self._due = dict.fromkeys(self.sources) | self._due
        if any(path.suffix not in _REREAD and not path.is_dir() for path in changed):
            self._fatal.clear()
            await self._stop_workers(self._workers)
        needed = self._roots.values()
        await self._stop_workers(
            root
            for root, worker in self._workers.items()
            if root not in needed or not worker.is_alive
        )

    async def _stop_workers(self, roots: Iterable[Path]) -> None:
        await asyncio.gather(*[self._workers.pop(root).stop() for root in list(roots)])

    async def _check(self, source: Source) -> None:
        self._checking = source.path
        try:
            await self._ask_worker(request := self._request(source), source)
        except Died as died:
            del self._workers[request.root]
            if source.path in self._roots:  # Otherwise, closing it has ended the child.
                self._blame(died, request, source)
        except Exception as error:  # noqa: BLE001 - the next text must still be checked
            await self._stop_workers(self._workers)
            self._report(
                source, [Diagnostic(f"this file cannot be checked: {error!r}")]
            )
        self._checking = None
        async with self._progress:
            self._progress.notify_all()

    def _request(self, source: Source) -> Request:
        with reading_unsaved(texts := self.texts()):
            whole = whole_of(source, texts)
        root = self._roots[source.path] = root_of(whole)
        return Request(
            source.path, whole, root, texts, self._fatal[root], self._disk_changes
        )

    async def _ask_worker(self, request: Request, source: Source) -> None:
        if request.root not in self._workers:
            started = await Worker.start(request.root, self._time_limit)
            self._workers[request.root] = started
        worker = self._workers[request.root]
        async for answer in worker.answers(request):
            if isinstance(answer, Opened):
                self._stamps.setdefault(answer.path, answer.stamp)
            elif isinstance(answer, Written):
                self._stamps.pop(answer.path, None)
            elif isinstance(answer, Checked):
                noise = _noise(answer, worker.printed)
                self._report(source, [*answer.diagnostics, *noise])
            elif isinstance(answer, Outline) and source.path in self.sources:
                self._keep(_Outlined(answer, origins(source)), source.path)

    def _blame(self, died: Died, request: Request, source: Source) -> None:
        if died.module:
            # The next child reports it where the module is named, and does not try again.
            self._fatal[request.root][died.module] = died.failure
            self._make_due([source.path])
        else:
            message = f"checking this file {died.failure.cause}"
            context = "it was here", died.failure.place
            self._report(source, [Diagnostic(message, context=context)])

    def _report(self, source: Source, diagnostics: list[Diagnostic]) -> None:
        if self.sources.get(source.path) is source:
            self._publish(source, diagnostics)

    def _keep(self, new: _Outlined, path: Path) -> None:
        old = self._outlines.get(path)
        # While a module cannot be imported, its last classes serve better than none.
        if old and old.origins == new.origins and not new.outline.classes:
            new.outline.classes = old.outline.classes
        self._outlines[path] = new


def _noise(checked: Checked, printed: dict[str, str]) -> Iterator[Diagnostic]:
    for name in dict.fromkeys(checked.modules):
        if text := printed.get(name.text):
            message = f"importing `{name.text}` prints {text[:_LONGEST_QUOTE]!r}"
            help = 'put what a script does under `if __name__ == "__main__":`'
            yield Diagnostic(message, name.place, help, severity="warning")
