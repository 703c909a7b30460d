"""Places and diagnostics in the terms of the Language Server Protocol."""

import re
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from ..support.diagnostics import Diagnostic, Place, Source
from .sketch import includes_of

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
}


class Translator:
    """Counts columns in the editor's units, and names open files as the editor does."""

    def __init__(self, codec: PositionCodec, uris: dict[Path, str]) -> None:
        self._codec, self._uris = codec, uris

    def cursor(self, source: Source, position: types.Position) -> Place:
        line = min(position.line, len(source.lines) - 1)
        # pygls moves a position beyond the line back to its last character.
        lines = [source.lines[line] + "\n"]
        within = types.Position(0, position.character)
        column = self._codec.position_from_client_units(lines, within).character
        return Place(source, line + 1, min(column, len(lines[0]) - 1) + 1, 0)

    def range(self, place: Place) -> types.Range:
        line, start = min(place.line, len(place.source.lines)) - 1, place.column - 1
        text, units = place.source.lines[line], self._codec.client_num_units
        return types.Range(
            types.Position(line, units(text[:start])),
            types.Position(line, units(text[: start + place.width])),
        )

    def location(self, place: Place) -> types.Location:
        path = place.source.path.resolve()
        return types.Location(self._uris.get(path) or path.as_uri(), self.range(place))

    def diagnostic(self, diagnostic: Diagnostic, source: Source) -> types.Diagnostic:
        """As it is shown in `source`, wherever the mistake itself lies."""
        place, message, fix = diagnostic.place, diagnostic.message, diagnostic.fix
        related = [diagnostic.context] if diagnostic.context else []
        if place and place.source.path != source.path:
            related.insert(0, (message, place))
            message = f"{place.source.path.name}:{place.line}: {message}"
        if diagnostic.help:
            message += f"\nhelp: {diagnostic.help}"
        shown = types.Diagnostic(
            self.range(_anchor(diagnostic, source)),
            message,
            _SEVERITIES[diagnostic.severity],
            source="psigene",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(other), note)
                for note, other in related
                if other
            ],
        )
        if fix and fix.place.source.path == source.path:
            spot = fix.place.line, fix.place.column
            shown.data = {"at": spot, "written": fix.place.text, "meant": fix.text}
        return shown

    def quick_fix(
        self, diagnostic: types.Diagnostic, source: Source
    ) -> types.CodeAction | None:
        """None if the diagnostic has no fix, or the text has changed under it."""
        if diagnostic.source != "psigene" or not (data := diagnostic.data):
            return None
        line, column = data["at"]
        place = Place(source, line, column, len(data["written"]))
        if line > len(source.lines) or place.text != data["written"]:
            return None
        edit = types.TextEdit(self.range(place), data["meant"])
        return types.CodeAction(
            f"{'Replace with' if place.width else 'Add'} `{data['meant'].strip()}`",
            types.CodeActionKind.QuickFix,
            diagnostics=[diagnostic],
            is_preferred=True,
            edit=types.WorkspaceEdit({self._uris[source.path]: [edit]}),
        )


def _anchor(diagnostic: Diagnostic, source: Source) -> Place:
    """The mistake's own place in this file, or else the words that lead to it."""
    place = diagnostic.place
    for each in place, diagnostic.context and diagnostic.context[1]:
        if each and each.source.path == source.path:
            return each
    leads = [r"^[ \t]*(Classes|model)\b"]
    if place:
        includes = dict(includes_of(source))
        if (name := includes.get(place.source.path)) and name.place:
            return name.place
        pattern = re.escape(place.source.path.name.partition(".")[0])
        leads[:0] = rf"^[ \t]*Bind[ \t]+({pattern})\b", r"^[ \t]*(Include)\b"
    for lead in leads:
        if found := re.search(lead, source.text, re.MULTILINE):
            return source.place_at(found.start(1), len(found[1]))
    return source.whole_line(1)
