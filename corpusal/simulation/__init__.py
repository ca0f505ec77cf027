"""Comparing strategies on a parallel corpus, with hidden references as the translator."""
