"""`audit screen`: looks for gaming in real outputs."""
