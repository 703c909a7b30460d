from .fit import fit

values, error = fit()
for name, value in values.items():
    print(f"{name} = {value:.4g}")
print(f"error: {error:.3f} K")
