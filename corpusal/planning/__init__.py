"""What to buy next: the aim, plans, advice and the project's status."""
