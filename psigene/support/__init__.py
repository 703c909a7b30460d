"""Small things that several packages share, and that know nothing of simulations."""
