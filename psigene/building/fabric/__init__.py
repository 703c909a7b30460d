"""The fabric of a building: zones, and the walls and windows around them.

A pattern gives its object one of `rooms`, `walls` or `windows` by `joining`.
Those are made of `faces` and other pieces of the thermal network. The `service` reads their
`designs` and connects them, again after each change. At each step they then set their faces' coefficients and sun.

- `layers` divides a wall into nodes.
- `enclosure` tells how long waves and sunlight spread among the faces of a room.
- `glass` and `shades` tell how much sun gets through a window.
"""
