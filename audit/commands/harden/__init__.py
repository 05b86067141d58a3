"""`audit.harden`: a reward under penalties."""
