from psigene import Simulation

from generated.plant import Tank

sim = Simulation()
tank = sim.add(Tank(level=3.0))
sim.every(600, lambda: print(f"{sim.now / 60:3.0f} min  {tank.level:.3f} m"))
sim.run(until=3600)
