"""Turns a suite's entries into metrics, attacks and penalties that are ready to run."""
