"""Batches, orders and their prices, exports and returns."""
