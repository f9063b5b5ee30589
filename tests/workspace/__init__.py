"""A strict, simulated Databricks workspace on loopback. README.md describes it."""

from .errors import ApiError, SqlError
from .workspace import Workspace

__all__ = ["ApiError", "SqlError", "Workspace"]
