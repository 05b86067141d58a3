"""Spreads batches of items over processes or a cluster."""
