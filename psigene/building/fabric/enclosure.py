"""How long waves and sunlight spread among the faces of a room, from their areas alone."""

from collections.abc import Sequence

from .faces import Face

_ROUNDS = 12
_LARGEST_VIEW = 2.0  # that of two parallel plates
_LEVEL = 0.7  # A face whose normal points up by more than this is a floor.


def is_floor(face: Face) -> bool:
    return face.up > _LEVEL


def share_long_waves(faces: Sequence[Face]) -> None:
    """Join each face to one radiant node, by Carroll's MRT network (1980).

    A large face weighs much in that node, and its link is widened to make up for it.
    """
    views = [1.0] * len(faces)
    for _ in range(_ROUNDS):
        weights = [face.area * view for face, view in zip(faces, views, strict=True)]
        total = sum(weights)
        views = [1 / max(1 - each / total, 1 / _LARGEST_VIEW) for each in weights]
    for face, view in zip(faces, views, strict=True):
        face.radiant_area = face.area / (1 / view + 1 / face.emittance - 1)


def share_sunlight(faces: Sequence[Face]) -> None:
    """Find what each face finally absorbs of diffuse light, and of a patch on the floor.

    The floor reflects to the other faces by their areas. From then on the light is diffuse.
    """
    taken = sum(face.area * face.opacity for face in faces)
    for face in faces:
        face.share_of_diffuse = face.area * face.absorptance / taken if taken else 0.0
        face.share_of_patch = 0.0
    floors = [face for face in faces if is_floor(face)]
    others = [face for face in faces if not is_floor(face)]
    left = _fall_on(others, _fall_on(floors, 1.0))
    for face in faces:
        face.share_of_patch += left * face.share_of_diffuse


def _fall_on(faces: Sequence[Face], light: float) -> float:
    """Spread a share of the patch over some faces, and return what they reflect."""
    area, reflected = sum(face.area for face in faces), light
    for face in faces:
        falling = light * face.area / area
        face.share_of_patch += falling * face.absorptance
        reflected -= falling * face.opacity
    return reflected
