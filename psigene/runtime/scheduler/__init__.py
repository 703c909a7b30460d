"""The clock and the queue: what runs when, flat out or in real time."""
