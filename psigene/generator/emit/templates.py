"""Rendering a binding's template, and tracing what goes wrong back to its line."""

import inspect
import pkgutil
import re
import textwrap
import traceback
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any, ClassVar, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.bccache import Bucket
from jinja2.ext import Extension
from jinja2.parser import Parser

from ...support.diagnostics import Mistake, Place, Reported, Source, suggest
from ..binder.binder import Application, Expansion
from ..binder.model import Binding, Model, UserClass
from ..binder.resolution.values import UNBOUND, Expression, snake_case
from ..binder.steps.fragments import Fragment
from ..binder.views import BindingView, ClassView
from ..catalog import Catalog
from ..pedit import Text
from .marks import blames_a_mark, mark_lines, mark_value, origin_of, unmark

MAX_LINES = 20_000


class _Sections(Extension):
    """`{% at ROLE %}` for another class, and `{% module %}` for the module level."""

    tags: ClassVar[set[str]] = {"at", "module"}  # type: ignore[misc]

    def parse(self, parser: Parser) -> nodes.Node:
        tag = next(parser.stream)
        arguments = [parser.parse_expression()] if tag.value == "at" else []
        body = parser.parse_statements((f"name:end{tag.value}",), drop_needle=True)
        call = nodes.Call(nodes.Name("_section", "load"), arguments, [], None, None)
        return nodes.CallBlock(call, [], [], body).set_lineno(tag.lineno)


class _CompiledTemplates(jinja2.BytecodeCache):
    """Lets a process compile each text of a template only once."""

    _codes: ClassVar[dict[tuple[str, str], CodeType | None]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._codes.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._codes[bucket.key, bucket.checksum] = bucket.code


class Templates(jinja2.BaseLoader):
    """Loads the patterns' Jinja templates, and renders one for each binding."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._sources: list[Source] = []
        self._places: dict[tuple[int, int], Place] = {}
        self._environment = jinja2.Environment(
            loader=self,
            extensions=[_Sections, "jinja2.ext.do", "jinja2.ext.loopcontrols"],
            undefined=jinja2.StrictUndefined,
            finalize=mark_value,
            trim_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=_CompiledTemplates(),
        )
        self._environment.filters |= {
            "literal": _literal,
            "parsed": _parsed,
            "snake_case": _snake_case,
        }
        self._environment.globals["fail"] = _fail

    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, None]:
        # `template` is a path, or one below a `templates` folder for `{% import %}`.
        for shelf in self._catalog.shelves():
            if (path := shelf.folder / "templates" / template).is_file():
                self._sources.append(source := Source.read(path))
                if len(source.lines) > MAX_LINES:
                    message = f"this template has more than {MAX_LINES:,} lines"
                    raise Mistake(message, source.whole_line(MAX_LINES + 1))
                return mark_lines(source.text, len(self._sources) - 1), str(path), None
        raise jinja2.TemplateNotFound(template, f"there is no template `{template}`")

    def expand(self, model: Model, binding: Binding) -> Expansion:
        path = self._catalog.template(binding.pattern)
        view = BindingView(model, binding, unmark)
        expansion = Expansion([], [])

        def add(cls: UserClass | None, text: str) -> None:
            expansion.fragments.append(self._fragment(cls, text, path))

        def section(*at: object, caller: Callable[[], str]) -> str:
            if not at:
                add(None, caller())
            elif isinstance(at[0], ClassView):
                view.require_twin(at[0].subject)
                add(at[0].subject, caller())
            elif at[0] is not UNBOUND:
                raise jinja2.TemplateRuntimeError(
                    f"{{% at %}} takes an ObjectType role, and `{at[0]}` is no class"
                )
            return ""

        def apply(pattern: str, name: object = None, /, **values: Any) -> str:
            where = Text(pattern, self._line_being_rendered())
            expansion.applications.append(
                Application(where, str(name or "") or None, values)
            )
            return ""

        context = {"binding": view, "apply": apply, **binding.fillings}
        try:
            template = self._environment.get_template(str(path))
            add(binding.target, template.render(context, _section=section))
        except Mistake as mistake:
            raise _placed(mistake, binding) from None
        except (Reported, RecursionError):
            raise
        except Exception as error:  # noqa: BLE001 - a template is the user's code
            raise self._explain(error, binding, list(context)) from None
        return expansion

    def _fragment(self, cls: UserClass | None, text: str, path: Path) -> Fragment:
        marked = text.split("\n")
        origin = next(n for n, each in enumerate(self._sources) if each.path == path), 1
        places = []
        for line in marked:
            origin = origin_of(line) or origin
            if origin not in self._places:
                self._places[origin] = self._sources[origin[0]].whole_line(origin[1])
            places.append(self._places[origin])
        lines = textwrap.dedent("\n".join(map(unmark, marked))).split("\n")
        return Fragment(cls, lines, places)

    def _line_being_rendered(self) -> Place | None:
        for frame, line in traceback.walk_stack(inspect.currentframe()):
            if template := frame.f_globals.get("__jinja_template__"):
                source = next(
                    s for s in self._sources if str(s.path) == template.filename
                )
                return source.whole_line(template.get_corresponding_lineno(line))
        return None

    def _explain(self, error: Exception, binding: Binding, names: list[str]) -> Mistake:
        by_file = {str(source.path): source for source in self._sources}
        frames = traceback.extract_tb(error.__traceback__)
        stops = [(f.filename, f.lineno or 1) for f in frames if f.filename in by_file]
        place = (
            by_file[stops[-1][0]].whole_line(stops[-1][1]) if stops else binding.place
        )
        message, help = f"{type(error).__name__}: {error}", None
        if isinstance(error, jinja2.TemplateError):
            message = unmark(error.message or message)
        if blames_a_mark(message):
            message, help = "a tag is not closed", "end it with `}}` or `%}`"
        elif undefined := re.fullmatch(r"'(\w+)' is undefined", message):
            name = undefined[1]
            message = f"the template variable `{name}` is undefined"
            help = suggest(name, names, "variables")
            place = place and _narrowed(place, name)
        elif lacking := re.fullmatch(
            r"'[\w.]+\.(\w+) object' has no attribute '(\w+)'", message
        ):
            message, help = f"this role has no `{lacking[2]}` to ask for", None
            if lacking[1] == "Unbound":
                help = "it is optional and unbound here; test it with {% if %} first"
        return Mistake(message, place, help, ("for this binding", binding.place))


def _narrowed(line: Place, word: str) -> Place:
    text = line.source.lines[line.line - 1]
    found = re.search(rf"\{{[{{%][^}}]*?\b({word})\b", text)
    return (
        Place(line.source, line.line, found.start(1) + 1, len(word)) if found else line
    )


def _placed(mistake: Mistake, binding: Binding) -> Mistake:
    first = mistake.diagnostics[0]
    if first.place:
        return mistake
    return Mistake(first.message, binding.place, first.help, first.context)


def _fail(blame: object, message: str, help: str | None = None) -> NoReturn:
    """Refuse a binding, with the caret under the role or the cell that is to blame."""
    raise Mistake(unmark(message), getattr(blame, "place", None), help and unmark(help))


def _literal(value: object) -> str:
    """A Python string literal, so that text stays text."""
    if isinstance(value, Expression):
        value = value.value if isinstance(value.value, str) else value.text
    return repr(unmark(str(value)))


def _parsed(written: Expression, function: str) -> Any:
    """What a Python function makes of a constant. Its ValueError refuses the binding."""
    parse = pkgutil.resolve_name(function)
    try:
        return parse(written.value)
    except ValueError as error:
        message, _, help = str(error).partition("; ")
        raise Mistake(message, written.place, help or None) from None


def _snake_case(value: object) -> str:
    return snake_case(str(value))
