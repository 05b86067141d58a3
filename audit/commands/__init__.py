"""The Python interface: what each command does, with no printing."""
