from importlib import import_module
from random import Random

from psigene import Simulation

for name in "bank", "carwash", "machine_shop", "cinema", "fuel_station", "messages":
    import_module(f"generated.{name}")
    model = import_module(f"{__package__}.{name}")
    print(f"{name}: {model.simulate(Simulation(), Random(1))}")
