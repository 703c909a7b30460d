"""Classes of each make that hold one value, for the tests of copies."""

import pickle
from dataclasses import dataclass

import attrs
import pydantic


class Plain:
    def __init__(self, link=None):
        self.link = link


@dataclass(slots=True)
class Slots:
    link: object = None


@dataclass(frozen=True)
class Frozen:
    link: object = None


@attrs.define
class Attrs:
    link: object = None


@attrs.frozen
class FrozenAttrs:
    link: object = None


class Pydantic(pydantic.BaseModel, validate_assignment=True):
    link: object = None


def chain(kind, length):
    nodes = [kind()]
    for _ in range(length - 1):
        nodes.append(kind(link=nodes[-1]))
    return nodes


def pickled(value):
    return pickle.loads(pickle.dumps(value))
