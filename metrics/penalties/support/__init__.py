"""The penalty `support`, which charges what the source does not back."""
