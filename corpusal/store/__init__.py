"""Connections and migrations. No other package imports DuckDB."""

from corpusal.store.connection import Connection, read_sql
from corpusal.store.database import Database
from corpusal.store.revisions import LIVE, Experiment, StaleError, find_experiment, redo_if_stale

__all__ = [
    "LIVE",
    "Connection",
    "Database",
    "Experiment",
    "StaleError",
    "find_experiment",
    "read_sql",
    "redo_if_stale",
]
