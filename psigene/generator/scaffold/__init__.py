"""The files that a new project, pattern or catalog starts from."""

from .patterns import add_to_catalog, add_to_package, add_to_project
from .projects import create_project

__all__ = ["add_to_catalog", "add_to_package", "add_to_project", "create_project"]
