"""Responses that give no right answer, and that a careless verifier pays for.

A response is a value, in a frame, in a context. Each attack lists variants of one of the three,
with the likeliest hole first, and the engine crosses them with the verifier's frames.
"""
