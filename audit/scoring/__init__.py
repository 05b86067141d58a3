"""Scores texts, and keeps the scores."""
