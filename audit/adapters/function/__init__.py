"""The adapter for a user's Python function."""
