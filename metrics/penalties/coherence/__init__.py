"""The coherence penalty and its terms."""
