"""A language model behind an OpenAI-compatible address, taught by examples in its prompt."""
