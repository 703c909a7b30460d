"""A mine hoist with an elastic rope, a speed controller and limit switches."""
