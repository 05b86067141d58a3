"""Facts about writing systems."""

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Kana and Han, as ranges for a regular expression's set. They put no space between words.

A pattern with these takes milliseconds to compile, so compile it on first use.
"""

CLUSTERED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
)
"""The letters and marks of Thai, Lao, Burmese and Khmer, which put no space between words either.

Their vowels and tones are written around a consonant, and cannot stand without it.
"""
