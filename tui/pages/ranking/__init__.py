"""Ranking translations for the out-of-vocabulary expert."""
