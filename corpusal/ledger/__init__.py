"""Batches and their prices, exports, and returns with their checks."""
