"""A model of Hugging Face transformers, sequence-to-sequence or decoder-only."""
