"""Migrations, views, the equations and other long queries."""
