"""A bound model in words. Each section is a function from the model to its lines."""

from ..generator.binder.model import Model
from .diagram import class_diagram
from .order import order_section
from .roles import roles_section

__all__ = ["class_diagram", "explanation"]

_SECTIONS = (roles_section, order_section)


def explanation(model: Model) -> str:
    sections = ("\n".join(section(model)).strip() for section in _SECTIONS)
    return "\n\n".join(filter(None, sections))
