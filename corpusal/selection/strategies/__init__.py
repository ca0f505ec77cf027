"""The built-in strategies. `selection.registry` has their names."""
