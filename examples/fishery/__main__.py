from datetime import timedelta

from psigene import Simulation

from generated.fishery import Boat, Ground

sim = Simulation()
ground = sim.add(Ground())
fleet = [sim.add(Boat(ground)) for _ in range(4)]

for day in range(30, 361, 30):
    sim.run(until=timedelta(days=day))
    landed = sum(boat.landed for boat in fleet)
    print(
        f"day {day:3}  {ground.state:6}  {ground.stock:4.0f} t  landed {landed:4.0f} t"
    )
