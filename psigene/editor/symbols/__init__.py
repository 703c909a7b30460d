"""What may stand at the cursor.

Completion offers those symbols that fit there. Hover and definition take the one whose
name is written there, whether it fits or not.
"""

from ...support.diagnostics import Place
from ..documents import is_pedit
from ..outline import Outline
from .in_pedit import pedit_choices
from .in_scenarios import scenario_choices
from .records import Choices

__all__ = ["Choices", "choices_at"]


def choices_at(cursor: Place, outline: Outline) -> Choices:
    find = pedit_choices if is_pedit(cursor.source.path) else scenario_choices
    return find(cursor, outline)
