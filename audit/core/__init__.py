"""The values, results and errors that every other part shares."""
