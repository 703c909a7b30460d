"""A school with heated floors and ventilation on demand."""
