"""The fluency penalty and its terms."""
