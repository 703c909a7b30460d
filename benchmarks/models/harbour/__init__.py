"""Ships that queue for a berth, unload and sail away."""
