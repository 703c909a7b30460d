"""How a class makes its objects: what its constructor takes, and whether they are frozen."""

import dataclasses
import inspect
from typing import Any

from ....support.annotations import signature_of


def frozen_by(cls: type) -> str | None:
    """What makes the objects of a class immutable, if anything does."""
    if getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        return "a frozen dataclass"
    if getattr(cls.__setattr__, "__name__", "") == "_frozen_setattrs":
        return "a frozen attrs class"
    if is_pydantic(cls) and cls.model_config.get("frozen"):  # type: ignore[attr-defined]
        return "a frozen pydantic model"
    return None


def constructor_parameters(cls: type) -> set[str]:
    parameters = signature_of(cls.__init__).parameters.values()  # type: ignore[misc]
    starred = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    return {each.name for each in parameters if each.kind not in starred}


def is_pydantic(cls: type) -> bool:
    return any(base.__module__ == "pydantic.main" for base in cls.__mro__)


def has_default(field: dataclasses.Field[Any]) -> bool:
    missing = dataclasses.MISSING
    return field.default is not missing or field.default_factory is not missing
