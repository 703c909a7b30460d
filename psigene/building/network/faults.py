"""Why a step has no solution. The loops know only numbers; `stepper` finds the names."""


class StepFault(Exception):
    """A step cannot be solved, because of the mass or the controller at `slot`."""

    def __init__(self, slot: int) -> None:
        self.slot = slot


class MasslessIsland(StepFault):
    """A mass without capacity is joined to nothing that holds a temperature."""


class TooStiff(StepFault):
    """A conductance near a mass is so large that rounding swamps all else."""


class Unbalanced(StepFault):
    """More flows into a mass than out of it, or less."""


class OutOfReach(StepFault):
    """A controller's power has no effect on its sensor."""


class Unsettled(StepFault):
    """A controller finds no power that it would keep."""
