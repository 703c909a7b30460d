"""Checking that the relations which patterns follow lead to objects that will run."""

from .marks import compilable
from .registry import Member, Registry, find_member, name_of
from .twins import Plan, linked, plan_of, why_not_plain


@compilable
def are_all_members(member: Member, obj: object, plan: Plan) -> bool:
    """Whether each link is plain to see as empty, or as members of the same simulation."""
    for link in plan.links:
        value = getattr(obj, link, None)
        if isinstance(value, list | tuple):
            if not all(_is_beside(member, each) for each in value):
                return False
        elif value is not None and not _is_beside(member, value):
            return False
    return True


@compilable
def _is_beside(member: Member, obj: object) -> bool:
    other = find_member(obj)
    return other is not None and other.simulation is member.simulation


def check_links(members: list[Member], registry: Registry) -> None:
    for member in members:
        plan = plan_of(type(member.obj))
        for link in plan.links if plan else ():
            for other in linked(getattr(member.obj, link, None)):
                if not registry.find(other) and (problem := _why_unreachable(other)):
                    raise ValueError(f"{name_of(member.obj)}.{link} {problem}")


def _why_unreachable(obj: object) -> str | None:
    kind, plan = type(obj), plan_of(type(obj))
    if plan is None:
        reason = why_not_plain(kind)
        return reason and f"holds the wrong kind of {kind.__name__}: {reason}"
    if not plan.required:
        return None
    return (
        f"holds a {kind.__name__} that was never added to this simulation, "
        "so its patterns would never run; pass it to sim.add()"
    )
