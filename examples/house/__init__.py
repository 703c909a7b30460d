"""A nine-room house in winter: psigene run examples/house/house.toml"""
