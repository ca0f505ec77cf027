"""Curves, tables, pictures and pages, for simulations and for real spending."""
