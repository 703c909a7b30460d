"""The objects through which a template sees a binding.

Every public name of these classes is part of the reference for pattern authors.
"""

from .binding import BindingView
from .classes import ClassView, Members, MemberView

__all__ = ["BindingView", "ClassView", "MemberView", "Members"]
