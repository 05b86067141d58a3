"""Adds the outputs of a Hugging Face model to a corpus, as a system."""
