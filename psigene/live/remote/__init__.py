"""Attributes that follow, and write to, the points of another simulation."""

from .links import Remotes, follow, is_connected, proxied, release, write

__all__ = ["Remotes", "follow", "is_connected", "proxied", "release", "write"]
