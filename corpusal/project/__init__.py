"""The Python API. `Project` has one method for each thing that a user does, and holds no logic."""

from corpusal.project.api import Project

__all__ = ["Project"]
