import pytest


@pytest.mark.parametrize("slots", [False, True])
def test_a_dataclass_field_without_init_is_left_for_a_pattern(folder, slots):
    model = folder.load(
        f"""
        from dataclasses import dataclass, field

        @dataclass(slots={slots})
        class Tank:
            level: float = 1.0
            interval: float = field(init=False)

            def update(self) -> None:
                self.level -= 0.01 * self.interval
        """,
        """
        Bind ContinuousComputation
            target = Tank
            compute = update
        End
        """,
    )
    assert (model.Tank(2.0).interval, model.Tank(interval=5).interval) == (30, 5)
