"""The server: the open files, and an answer to each request of the editor."""

import os
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ..generator.pedit.formatting import formatted
from ..runtime import VERSION
from ..support.diagnostics import Diagnostic, Mistake, Place, Source, reading_unsaved
from .checking.checker import Checker
from .documents import as_read, is_pedit, is_scenario
from .symbols import Choices, choices_at
from .translation import Translator

_Position = types.CompletionParams | types.HoverParams | types.DefinitionParams


def serve(time_limit: float) -> None:
    """Answer an editor on standard input and output, until it says to exit."""
    # pygls splits lines at more characters than editors do, which would misplace the
    # edits of an incremental sync.
    server = LanguageServer("psigene", VERSION, types.TextDocumentSyncKind.Full)
    session = _Session(server, time_limit)
    completion = types.CompletionOptions(trigger_characters=[".", '"', "["])
    fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    for method, handler, options in (
        (types.TEXT_DOCUMENT_DID_OPEN, session.take_text, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, session.take_text, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, session.close, None),
        (types.TEXT_DOCUMENT_DID_SAVE, session.look_at_disk, None),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, session.look_at_disk, None),
        (types.TEXT_DOCUMENT_COMPLETION, session.complete, completion),
        (types.TEXT_DOCUMENT_HOVER, session.hover, None),
        (types.TEXT_DOCUMENT_DEFINITION, session.define, None),
        (types.TEXT_DOCUMENT_CODE_ACTION, session.fix, fixes),
        (types.TEXT_DOCUMENT_FORMATTING, session.format, None),
    ):
        # pygls sets attributes on a handler, which a bound method does not take.
        server.feature(method, options)(partial(handler))
    # pygls closes the stream at the end, and the command still needs its own.
    server.start_io(stdout=os.fdopen(os.dup(1), "wb"))


class _Session:
    def __init__(self, server: LanguageServer, time_limit: float) -> None:
        self._server, self._time_limit = server, time_limit
        self._paths: dict[str, Path] = {}  # of our open files, by URI
        self._uris: dict[Path, str] = {}

    def take_text(
        self,
        params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams,
    ) -> None:
        uri = params.text_document.uri
        if not (name := to_fs_path(uri)):
            return
        source = as_read(Path(name).resolve(), self._text_of(uri))
        # A scenario stays one while it is open, whatever is typed into it.
        if source.path in self._uris or is_pedit(source.path) or is_scenario(source):
            # If a link has opened the file under two names, the one last edited counts.
            self._paths.pop(self._uris.get(source.path, uri), None)
            self._paths[uri], self._uris[source.path] = source.path, uri
            self._checker.update(source)

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        if path := self._paths.pop(uri, None):
            del self._uris[path]
            self._checker.close(path)
            cleared = types.PublishDiagnosticsParams(uri, [])
            self._server.text_document_publish_diagnostics(cleared)

    def look_at_disk(self, params: object) -> None:
        self._checker.look_at_disk()

    async def complete(
        self, params: types.CompletionParams
    ) -> types.CompletionList | None:
        if not (choices := await self._choices(params)):
            return None
        typed = self._translator.range(choices.typed)
        items = [
            types.CompletionItem(
                symbol.name,
                kind=types.CompletionItemKind[symbol.kind],
                detail=symbol.detail or None,
                documentation=_markdown(symbol.about) if symbol.about else None,
                sort_text=f"{order:05}",
                text_edit=types.TextEdit(typed, symbol.name + symbol.suffix),
            )
            for order, symbol in enumerate(choices.fitting())
        ]
        # The editor asks again at the next key if a newer outline is on its way.
        is_pending = self._checker.is_pending(choices.typed.source.path)
        return types.CompletionList(is_pending, items)

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        choices = await self._choices(params)
        if not choices or not (symbol := choices.named()) or not symbol.detail:
            return None
        text = f"```\n{symbol.detail}\n```\n\n{symbol.about}".strip()
        return types.Hover(_markdown(text), self._translator.range(choices.word))

    async def define(self, params: types.DefinitionParams) -> types.Location | None:
        choices = await self._choices(params)
        symbol = choices.named() if choices else None
        return (
            self._translator.location(symbol.place) if symbol and symbol.place else None
        )

    def fix(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (source := self._source_of(params.text_document.uri)):
            return []
        diagnostics = params.context.diagnostics
        actions = (self._translator.quick_fix(each, source) for each in diagnostics)
        return [action for action in actions if action]

    def format(self, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
        source = self._source_of(uri := params.text_document.uri)
        if source and is_pedit(source.path):
            with suppress(Mistake):  # A diagnostic shows the syntax error.
                old = self._text_of(uri)
                new = formatted(Source(source.path, old))
                last = Place(source, len(source.lines), len(source.lines[-1]) + 1, 0)
                end = self._translator.range(last).end
                whole = types.Range(types.Position(0, 0), end)
                return [types.TextEdit(whole, new)] if new != old else []
        return []

    @property
    def _translator(self) -> Translator:
        return Translator(self._server.workspace.position_codec, self._uris)

    @cached_property
    def _checker(self) -> Checker:
        """It is made on first use, since it needs the running event loop."""
        return Checker(self._time_limit, self._publish)

    def _text_of(self, uri: str) -> str:
        return self._server.workspace.get_text_document(uri).source

    def _source_of(self, uri: str) -> Source | None:
        return self._checker.sources[self._paths[uri]] if uri in self._paths else None

    async def _choices(self, params: _Position) -> Choices | None:
        if not (source := self._source_of(params.text_document.uri)):
            return None
        outline = await self._checker.outline(source)
        with reading_unsaved(self._checker.texts()):
            return choices_at(self._translator.cursor(source, params.position), outline)

    def _publish(self, source: Source, diagnostics: list[Diagnostic]) -> None:
        uri = self._uris[source.path]
        shown = [self._translator.diagnostic(each, source) for each in diagnostics]
        version = self._server.workspace.get_text_document(uri).version
        params = types.PublishDiagnosticsParams(uri, shown, version)
        self._server.text_document_publish_diagnostics(params)


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)
