"""The fabric of a building: zones, and the walls and windows around them.

A pattern states its object's `designs`, and gives it one of `rooms`, `walls` or `windows`.
Those are made of `faces` and other pieces of the thermal network. Before the first event
the `service` connects them. At each step they then set their faces' coefficients and sun.

- `layers` divides a wall into nodes.
- `enclosure` tells how long waves and sunlight spread among the faces of a room.
- `glass` and `shades` tell how much sun gets through a window.
"""
