"""A leaking tank: the smallest use of psigene."""
