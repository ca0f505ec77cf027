"""The model cache, training, evaluation, and one iteration of the live experiment."""
