"""Adding text, flags, dev and test sets, and history."""
