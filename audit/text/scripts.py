"""Facts about writing systems."""

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Kana and Han, as ranges for a regular expression's set. They put no space between words.

A pattern with these takes milliseconds to compile, so compile it on first use.
"""
